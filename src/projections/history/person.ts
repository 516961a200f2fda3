import { Consent } from '../../domain/consent';
import { Recorded } from '../../domain/events';
import { evolveRecipient, NOBODY, Recipient, RecipientEvent, recipientStream } from '../../domain/recipient';
import { Instant } from '../../domain/vocabulary';
import { openPersonal, readStream, SealedEvent } from '../../platform/journal';
import { Seal } from '../../platform/keys/seal';
import { Platform } from '../../platform/platform';

/** One recipient's own stream, unsealed, which gives meaning to the revisions and hashes in other streams. */
export interface Person {
  id: string;
  seal: Seal | undefined;
  events: Recorded<RecipientEvent>[];
  /** As they stood at a revision of their stream. */
  at(revision: number | undefined): Recipient;
  /** By hash: each address and device that they have had, and until when. */
  addresses: Map<string, { address: string; until: Instant }>;
}

export async function loadPerson({ log, keyring }: Platform, id: string): Promise<Person> {
  const [sealed, key] = await Promise.all([readStream<SealedEvent>(log, recipientStream(id)), keyring.find(id)]);
  // For a moment after an erasure is recorded, its key still exists.
  const seal = sealed.some(({ event }) => event.type === 'Erased' && event.keyTag === key?.tag) ? undefined : key;
  const events = sealed.map((recorded) => ({ ...recorded, event: openPersonal(recorded.event, seal) }));
  const states: Recipient[] = [];
  const addresses: Person['addresses'] = new Map();
  let current: string[] = [];

  for (const { event, revision, at } of events) {
    states[revision] = evolveRecipient(states[revision - 1] ?? NOBODY, event);
    if (event.type === 'DeviceRegistered' && event.personal)
      addresses.set(event.device, { address: event.personal.token, until: Infinity });
    if (event.type === 'DeviceUnregistered') Object.assign(addresses.get(event.device) ?? {}, { until: at });
    if (event.type !== 'ProfileChanged') continue;
    for (const hash of current) Object.assign(addresses.get(hash) ?? {}, { until: at });
    current = (['EMAIL', 'SMS'] as const).flatMap((channel) => {
      const address = channel === 'EMAIL' ? event.personal?.email : event.personal?.phone;
      if (address === undefined) return [];
      const hash = keyring.addressHash(channel, address);
      addresses.set(hash, { address, until: Infinity });
      return [hash];
    });
  }
  return { id, seal, events, addresses, at: (revision = -1) => states[revision] ?? NOBODY };
}

export async function consentAt(platform: Platform, recipientId: string, instant: Instant): Promise<Consent> {
  const person = await loadPerson(platform, recipientId);
  const earlier = person.events.filter(({ at }) => at <= instant);
  return person.at(earlier[earlier.length - 1]?.revision).consent;
}
