import { categoryNamed } from '../domain/category';
import { checkCount, checkId } from '../domain/checks';
import { Choice, Evidence } from '../domain/consent';
import { Recorded } from '../domain/events';
import { LIMITS } from '../domain/limits';
import { RecipientInput } from '../domain/profile';
import { QuietHours } from '../domain/quiet-hours';
import * as recipient from '../domain/recipient';
import { Refusal, refusalOf } from '../domain/refusal';
import { shared } from '../platform/coalesce';
import { groupBy } from '../platform/collections';
import { openPersonal, SealedEvent, sealPersonal } from '../platform/journal';
import { Seal } from '../platform/keys/seal';
import { Position } from '../platform/log/event-log';
import { poolOf } from '../platform/platform';
import { createRateLimiter } from '../platform/rate-limit';
import { bulkTurn } from '../platform/turns';
import { batchesWaitingFor } from '../projections/deliveries/waking';
import { queueBatches } from '../projections/queues';
import { recipients } from '../projections/recipients/projection';
import { perService, Service } from '../projections/service';
import { Caller } from './caller';
import { execute, rejection, Rejection, shown, UpsertResult } from './execute';

export function unknownRecipient(id: string): Refusal {
  return new Refusal('UNKNOWN_RECIPIENT', `recipientId "${id}" names no recipient.`);
}

export interface RecipientCommand {
  id: string;
  actor: string;
  bulk?: boolean;
  /** `seal` is the key that the recipient has now, if any. */
  decide(state: recipient.Recipient, seal: Seal | undefined): recipient.RecipientEvent[];
}

/**
 * The key that opens a stream as it was read. `early` was looked up before that read, so it is trusted only where the
 * stream shows nothing against it.
 */
async function keyFor(
  service: Service,
  id: string,
  past: Recorded<SealedEvent>[],
  early?: Map<string, Seal>,
): Promise<Seal | undefined> {
  const isErased = ({ tag }: Seal): boolean =>
    past.some(({ event }) => event.type === 'Erased' && event.keyTag === tag);
  const guess = early?.get(id);
  if (early && (guess ? !isErased(guess) : past.length === 0)) return guess;
  const seal = await service.keyring.find(id);
  if (!seal || !isErased(seal)) return seal;
  // The projection is about to delete this key, and whatever was sealed under it meanwhile would be lost.
  await service.keyring.destroy(service.database.urgent, id, seal.tag);
  return undefined;
}

const countOwnChange = perService(({ clock }) => createRateLimiter(clock, 'changes', 'minute'));

/** Runs a decision on the unsealed stream, and seals what it records. */
export function changeRecipient(
  service: Service,
  { id, actor, bulk, decide }: RecipientCommand,
  keys?: Map<string, Seal>,
): Promise<Position | undefined> {
  // Every change loads the whole stream, so whoever holds a link or a token must not be able to flood it.
  if (actor === `recipient:${id}`) countOwnChange(service)(actor, LIMITS.recipientChangesPerMinute);
  return execute<SealedEvent>(service, {
    stream: recipient.recipientStream(id),
    actor,
    bulk,
    async decide(past) {
      const seal = await keyFor(service, id, past, keys);
      if (bulk) await bulkTurn();
      const state = past.reduce(
        (sofar, { event }) => recipient.evolveRecipient(sofar, openPersonal(event, seal)),
        recipient.NOBODY,
      );
      const events = decide(state, seal);
      if (!events.some((event) => 'personal' in event && event.personal)) return events;
      const sealing = seal ?? (await service.keyring.obtain(id, bulk));
      if (bulk && !seal) await bulkTurn();
      return events.map((event) => sealPersonal(event, sealing));
    },
  });
}

/** Messages that wait out quiet hours are decided anew. If this is lost, they are at the time first set. */
async function recheckWaiting(service: Service, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await queueBatches(service.broker, await batchesWaitingFor(service, ids), true).catch((err) =>
    service.logger.warn({ err }, 'Waiting messages will be checked at their due time instead of now'),
  );
}

/** For someone who has a profile, or has at least been sent something. */
export async function changeKnownRecipient(service: Service, command: RecipientCommand): Promise<void> {
  const decide: RecipientCommand['decide'] = (state, seal) => {
    if (!seal) throw unknownRecipient(command.id);
    return command.decide(state, seal);
  };
  const position = await changeRecipient(service, { ...command, id: checkId(command.id, 'recipientId'), decide });
  await shown(service, recipients, position);
}

/** Up to this many rows, a caller is taken to be a person or a backend that is waiting, not an import. */
const URGENT_ROWS = 20;

export async function upsertRecipients(
  service: Service,
  inputs: readonly RecipientInput[],
  { actor }: Caller,
  { dryRun = false, change = recipient.upsert } = {},
): Promise<UpsertResult> {
  checkCount(inputs, 'input');
  const bulk = inputs.length > URGENT_ROWS;
  const { categories } = await service.catalog(bulk);
  const rejected = new Map<number, Rejection>();
  const rezoned = new Set<string>();

  function attempt<Result>(index: number, step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      rejected.set(index, rejection(index, refusalOf(error)));
      return undefined;
    }
  }

  const valid = [...inputs.keys()].filter((index) => attempt(index, () => checkId(inputs[index].id, 'id')));
  const rowsById = groupBy(valid, (index) => inputs[index].id);
  const keys = await service.keyring.findAll(poolOf(service, bulk), [...rowsById.keys()]);

  const changing = [...rowsById].map(([id, indexes]) => {
    function decide(before: recipient.Recipient): recipient.RecipientEvent[] {
      let state = before;
      const events = indexes.flatMap((index) => {
        rejected.delete(index);
        const own = attempt(index, () => change(state, inputs[index], categories)) ?? [];
        state = own.reduce(recipient.evolveRecipient, state);
        return own;
      });
      if (!dryRun && before.profile && before.profile.timeZone !== state.profile?.timeZone) rezoned.add(id);
      return dryRun ? [] : events;
    }
    return changeRecipient(service, { id, actor, bulk, decide }, keys);
  });
  await shown(service, recipients, ...(await Promise.all(changing)));
  await recheckWaiting(service, [...rezoned]);
  return {
    upserted: inputs.length - rejected.size,
    rejected: [...rejected.values()].sort((a, b) => a.index - b.index),
  };
}

export async function setPreference(
  service: Service,
  id: string,
  choice: Choice,
  evidence: Evidence | null | undefined,
  { actor }: Caller,
): Promise<void> {
  const { categories } = await service.catalog();
  await changeKnownRecipient(service, {
    id,
    actor,
    decide: (state) => recipient.choose(state, choice, evidence, categories),
  });
}

/** The link proves that mail went to this id, so it works even for someone who has been erased since. */
export async function chooseByLink(service: Service, id: string, choice: Choice, source: string): Promise<void> {
  const { categories } = await service.catalog();
  const decide: RecipientCommand['decide'] = (state, seal) =>
    recipient.choose(state, choice, seal && { source }, categories);
  await shown(service, recipients, await changeRecipient(service, { id, actor: `recipient:${id}`, decide }));
}

export async function setQuietHours(
  service: Service,
  id: string,
  window: QuietHours | null,
  { actor }: Caller,
): Promise<void> {
  await changeKnownRecipient(service, { id, actor, decide: (state) => recipient.setQuietHours(state, window) });
  await recheckWaiting(service, [id]);
}

export async function setDailyDigest(
  service: Service,
  id: string,
  categoryId: string,
  enabled: boolean,
  { actor }: Caller,
): Promise<void> {
  const category = categoryNamed((await service.catalog()).categories, categoryId, 'category');
  await changeKnownRecipient(service, {
    id,
    actor,
    decide: (state) => recipient.setDailyDigest(state, category, enabled),
  });
}

export async function setRegion(
  service: Service,
  id: string,
  region: Pick<RecipientInput, 'timeZone' | 'locale'>,
  { actor }: Caller,
): Promise<void> {
  const decide: RecipientCommand['decide'] = (state) => {
    if (!state.profile) throw unknownRecipient(id);
    return recipient.upsert(state, { id, timeZone: region.timeZone, locale: region.locale }, new Map());
  };
  await changeKnownRecipient(service, { id, actor, decide });
  await recheckWaiting(service, [id]);
}

/** Erasures that arrive together share one, since it may rewrite the whole embedded file. */
const scrub = perService(({ database }) => shared(() => database.dialect.scrub(database.bulk)));

/** False when nothing personal was stored. */
export async function eraseRecipient(service: Service, id: string, { actor }: Caller): Promise<boolean> {
  const decide: RecipientCommand['decide'] = (_state, seal) => (seal ? [{ type: 'Erased', keyTag: seal.tag }] : []);
  const position = await changeRecipient(service, { id: checkId(id, 'id'), actor, decide });
  await shown(service, recipients, position);
  await scrub(service)();
  await recheckWaiting(service, [id]);
  return position !== undefined;
}
