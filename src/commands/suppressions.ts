import { normaliseAddress } from '../domain/address';
import { checkCount, checkText } from '../domain/checks';
import { Refusal, refusalOf } from '../domain/refusal';
import { SuppressionEvent, suppressionStream } from '../domain/suppression';
import { Channel } from '../domain/vocabulary';
import { Service } from '../projections/service';
import { findSuppressions, suppressions } from '../projections/suppressions';
import { Caller } from './caller';
import { execute, rejection, Rejection, shown, UpsertResult } from './execute';

export interface SuppressionInput {
  channel: Channel;
  address: string;
  note?: string | null;
}

export function suppressionId({ keyring }: Service, channel: Channel, address: string): string {
  return keyring.addressHash(channel, normaliseAddress(channel, address, 'address'));
}

function sealNote({ keyring }: Service, note: string | null | undefined): string | undefined {
  return note == null ? undefined : keyring.system.seal(checkText(note, 'note'));
}

export async function addSuppressions(
  service: Service,
  inputs: readonly SuppressionInput[],
  { actor }: Caller,
  { dryRun = false } = {},
): Promise<UpsertResult> {
  checkCount(inputs, 'input');
  const rejected: Rejection[] = [];
  const events = new Map<string, SuppressionEvent>();
  inputs.forEach(({ channel, address, note }, index) => {
    try {
      const hash = suppressionId(service, channel, address);
      events.set(hash, { type: 'Suppressed', hash, channel, note: sealNote(service, note) });
    } catch (error) {
      rejected.push(rejection(index, refusalOf(error)));
    }
  });
  if (!dryRun) {
    await service.caughtUp(suppressions);
    const standing = await findSuppressions(service, [...events.keys()]);
    const adding = [...events.values()]
      .filter(({ hash }) => standing.get(hash)?.reason !== 'MANUAL')
      .map((event) =>
        execute(service, {
          stream: suppressionStream(event.hash),
          actor,
          bulk: inputs.length > 1,
          decide: () => [event],
        }),
      );
    await shown(service, suppressions, ...(await Promise.all(adding)));
  }
  return { upserted: inputs.length - rejected.length, rejected };
}

export interface LiftInput {
  id?: string | null;
  channel?: Channel | null;
  address?: string | null;
  note?: string | null;
}

export async function liftSuppression(
  service: Service,
  { id, channel, address, note }: LiftInput,
  { actor }: Caller,
): Promise<boolean> {
  const hash = id ?? (channel && address != null ? suppressionId(service, channel, address) : undefined);
  if (hash === undefined) throw new Refusal('INVALID_INPUT', 'Give either id, or channel and address.');
  await service.caughtUp(suppressions);
  const standing = (await findSuppressions(service, [hash])).get(hash);
  if (!standing) return false;
  const event: SuppressionEvent = {
    type: 'SuppressionLifted',
    hash,
    channel: standing.channel,
    note: sealNote(service, note),
  };
  await shown(
    service,
    suppressions,
    await execute(service, { stream: suppressionStream(hash), actor, decide: () => [event] }),
  );
  return true;
}
