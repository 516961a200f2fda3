import stringify from 'fast-json-stable-stringify';
import { normaliseAddress } from '../domain/address';
import { batchStream, notificationId, Queued, SendPayload } from '../domain/batch/events';
import { categoryNamed } from '../domain/category';
import { checkCount, checkId, checkJson, checkPositive, checkText } from '../domain/checks';
import { LIMITS } from '../domain/limits';
import { Refusal, refusalOf } from '../domain/refusal';
import { checkVariables } from '../domain/rendering/variables';
import { Template } from '../domain/template';
import { Channel, Instant, Priority, SECOND_MS } from '../domain/vocabulary';
import { createAdmission } from '../platform/admission';
import { coalesce } from '../platform/coalesce';
import { readStream } from '../platform/journal';
import { randomId } from '../platform/random';
import { createRateLimiter } from '../platform/rate-limit';
import { Catalog } from '../projections/catalog/snapshot';
import { footerFor, TEST_RECIPIENT } from '../projections/drafts';
import { findListings } from '../projections/recipients/queries';
import { perService, Service } from '../projections/service';
import { Caller, checkRemit } from './caller';
import { begin, rejection, Rejection } from './execute';
import { unknownRecipient } from './recipients';
import { usableTemplate } from './templates';

export interface SendInput {
  templateId: string;
  recipientId: string;
  channel: Channel;
  to?: string | null;
  priority?: Priority | null;
  variables?: unknown;
  idempotencyKey?: string | null;
  sendAt?: Instant | null;
  maxAgeSeconds?: number | null;
}

export interface SendReceipt {
  notificationId: string;
  duplicate: boolean;
}

export interface SendResult {
  receipt?: SendReceipt;
  rejection?: Rejection;
}

const listingOf = perService((service) => coalesce((ids: string[]) => findListings(service, ids)));

/** Refuses a channel on which the template could never go out. */
export function checkChannel({ setup }: Service, catalog: Catalog, template: Template, channel: Channel): void {
  if (!template.contents.some((content) => content.channel === channel)) {
    throw new Refusal('UNKNOWN_CHANNEL', `channel ${channel} has no content in template "${template.id}".`);
  }
  if (!setup.providers.some((provider) => provider.channel === channel)) {
    throw new Refusal('NO_PROVIDER', `channel ${channel} has no provider in the file that TIDINGS_PROVIDERS names.`);
  }
  if (footerFor(setup, channel, categoryNamed(catalog.categories, template.category, 'category')) === null) {
    const needs = 'an unsubscribe link and a postal address: set TIDINGS_PUBLIC_URL and TIDINGS_POSTAL_ADDRESS';
    throw new Refusal('UNSUBSCRIBE_NOT_CONFIGURED', `Email in category "${template.category}" needs ${needs}.`);
  }
}

/** The same for the same input, whatever the order of its keys and whether a field is null or left out. */
export function fingerprintOf({ keyring }: Service, input: object): string {
  checkJson(input, 'input', -4);
  return keyring.hash(
    'fingerprint',
    stringify(Object.fromEntries(Object.entries(input).filter(([, value]) => value != null))),
  );
}

async function decideSend(service: Service, input: SendInput, caller: Caller, test?: true): Promise<Queued> {
  const { recipientId, channel, maxAgeSeconds } = input;
  const to = input.to == null ? undefined : normaliseAddress(channel, input.to, 'to');
  const mustExist = test ? recipientId !== TEST_RECIPIENT : to === undefined;
  const [catalog, listing] = await Promise.all([
    service.catalog(),
    mustExist ? listingOf(service)(recipientId) : undefined,
  ]);
  const template = await usableTemplate(catalog, input.templateId);
  checkRemit(caller, categoryNamed(catalog.categories, template.category, 'category'));
  checkChannel(service, catalog, template, channel);
  if (listing?.listed === false) throw unknownRecipient(recipientId);
  const variables = checkVariables(template, input.variables);

  const now = service.clock.now();
  const sendAt = input.sendAt ?? undefined;
  const maxAgeMs = maxAgeSeconds == null ? undefined : checkPositive(maxAgeSeconds, 'maxAgeSeconds') * SECOND_MS;
  const payload: SendPayload | undefined =
    to !== undefined || Object.keys(variables).length > 0 ? { variables, to } : undefined;
  return {
    type: 'Queued',
    channel,
    priority: input.priority ?? template.defaultPriority,
    category: template.category,
    templateId: template.id,
    templateVersion: template.version,
    recipients: [recipientId],
    sendAt,
    expiresAt: maxAgeMs && (sendAt ?? now) + maxAgeMs,
    sealed: payload && (listing?.seal ?? (await service.keyring.obtain(recipientId))).seal(payload),
    toHash: to && service.keyring.addressHash(channel, to),
    test,
  };
}

export async function sendNotification(service: Service, input: SendInput, caller: Caller): Promise<SendReceipt> {
  const { recipientId, channel, idempotencyKey } = input;
  checkId(recipientId, 'recipientId');
  if (idempotencyKey === '') throw new Refusal('INVALID_INPUT', 'idempotencyKey is empty.');
  const key = idempotencyKey == null ? undefined : checkText(idempotencyKey, 'idempotencyKey');
  const batchId =
    key === undefined ? randomId() : `s${service.keyring.hash('send', `${channel}\n${recipientId}\n${key}`)}`;
  const fingerprint = key && fingerprintOf(service, input);
  const receipt = { notificationId: notificationId(batchId, 0), duplicate: false };

  // Looking for an earlier request only after a conflict or a refusal gives the same answers, and spares new ones a read.
  let refusal: Refusal | undefined;
  try {
    const queued = await decideSend(service, input, caller);
    queued.fingerprint = fingerprint;
    if (!(await begin(service, batchStream(batchId), [queued], caller.actor, queued.priority === 'BULK')).conflict)
      return receipt;
  } catch (error) {
    refusal = refusalOf(error);
    if (key === undefined || refusal.code === 'UNAVAILABLE') throw refusal;
  }
  const [earlier] = await readStream<Queued>(service.log, batchStream(batchId));
  if (!earlier)
    throw refusal ?? new Refusal('UNAVAILABLE', 'An earlier request with this key is being removed. Try again.');
  if (earlier.event.fingerprint === fingerprint) return { ...receipt, duplicate: true };
  throw new Refusal('IDEMPOTENCY_CONFLICT', 'idempotencyKey was used for this recipient and channel with other input.');
}

/** Lists beyond this wait their turn, which keeps memory flat and leaves few sends ahead of a single one. */
const LISTED_SENDS_AT_ONCE = 500;
const admitList = perService(() => createAdmission(LISTED_SENDS_AT_ONCE));

export function sendNotifications(
  service: Service,
  inputs: readonly SendInput[],
  caller: Caller,
): Promise<SendResult[]> {
  checkCount(inputs, 'input');
  async function sendOne(input: SendInput, index: number): Promise<SendResult> {
    try {
      checkJson(input, `input[${index}]`, -4);
      return { receipt: await sendNotification(service, input, caller) };
    } catch (error) {
      // The others may have been accepted, so even a fault of ours is reported for this one alone.
      return { rejection: rejection(index, error instanceof Refusal ? error : unexpected(service, error)) };
    }
  }
  return admitList(service)(inputs.length, () => Promise.all(inputs.map(sendOne)));
}

function unexpected({ logger }: Service, err: unknown): Refusal {
  logger.error({ err }, 'A send failed');
  return new Refusal('UNAVAILABLE', 'The send could not be recorded. Try it again with the same idempotency key.');
}

export type TestSendInput = Pick<SendInput, 'templateId' | 'channel' | 'variables'> & {
  to: string;
  recipientId?: string | null;
};

const countTest = perService(({ clock }) => createRateLimiter(clock, 'test sends', 'minute'));

/** Skips consent, quiet hours and caps, since it goes to the tester. Suppressions hold. */
export async function sendTest(service: Service, input: TestSendInput, caller: Caller): Promise<SendReceipt> {
  const recipientId = checkId(input.recipientId ?? TEST_RECIPIENT, 'recipientId');
  countTest(service)(caller.actor, LIMITS.testSendsPerMinute);
  const queued = await decideSend(service, { ...input, recipientId, priority: 'HIGH' }, caller, true);
  const batchId = randomId();
  await begin(service, batchStream(batchId), [queued], caller.actor);
  return { notificationId: notificationId(batchId, 0), duplicate: false };
}
