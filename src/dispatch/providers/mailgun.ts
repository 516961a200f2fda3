import { createHmac } from 'node:crypto';
import LRUCache from 'lru-cache';
import { z } from 'zod';
import { EmailContent, joinPieces, Message, Outcome, Receipt } from '../../domain/message';
import { isOneAddress, oneLine } from '../../domain/rendering/values';
import { HOUR_MS, SECOND_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { formatMailbox, replyToOf, senderOf, unsubscribeHeaders } from './common/email';
import { httpUrl, Mailbox, mailbox, providerType, token } from './common/fields';
import { basicAuth, createHttpClient, Reply } from './common/http';
import { accountFault, addressFault, isSuccess, MALFORMED_ADDRESS, outcomeOfStatus, readJson } from './common/outcomes';
import { configured, forged, isSameSecret, looseText, receiptsOf, sha256, envelopeJson } from './common/webhooks';

/** Mailgun retries a webhook for eight hours. */
const SIGNATURE_LIFE_MS = 9 * HOUR_MS;
const REMEMBERED_TOKENS = 100_000;

const replyShape = z.object({ id: looseText, message: looseText });
const webhookShape = z.object({
  signature: z.object({ timestamp: z.string().or(z.number()), token: z.string(), signature: z.string() }),
  'event-data': z.record(z.unknown()),
});

/** Other permanent failures, such as a block or running out of retries, say nothing about the address. */
const FAILURE_KINDS = new Map<unknown, Receipt['kind']>([
  ['bounce', 'HARD_BOUNCE'],
  ['suppress-bounce', 'HARD_BOUNCE'],
  ['suppress-complaint', 'COMPLAINT'],
]);

export const mailgun = providerType<EmailContent>()({
  channel: 'EMAIL',
  maxBatch: 1,
  fields: {
    apiKey: token,
    domain: token,
    from: mailbox,
    webhookSigningKey: token.optional(),
    baseUrl: httpUrl.default('https://api.mailgun.net'),
  },
  async create(settings, { clock }) {
    const http = await createHttpClient(settings);
    const path = `/v3/${encodeURIComponent(settings.domain)}/messages`;
    const headers = {
      authorization: basicAuth('api', settings.apiKey),
      'content-type': 'application/x-www-form-urlencoded',
    };
    // The signature does not cover the event, so each token is tied to the first event that it came with.
    const eventOfToken = new LRUCache<string, string>({ max: REMEMBERED_TOKENS });
    return {
      async send([message]) {
        if (!isOneAddress(message.to)) return [MALFORMED_ADDRESS];
        const body = formOf(message, settings.from);
        return [await http.call({ path, headers, body }, (reply) => outcomeOf(reply, clock))];
      },
      async receive({ body }) {
        const key = configured(settings.webhookSigningKey, '"webhookSigningKey"');
        const { signature, 'event-data': event } = envelopeJson(body, webhookShape, 'a Mailgun event');
        const expected = createHmac('sha256', key).update(`${signature.timestamp}${signature.token}`).digest('hex');
        if (!isSameSecret(signature.signature, expected)) throw forged();
        const ageMs = clock.now() - Number(signature.timestamp) * SECOND_MS;
        if (!/^\d{10}$/.test(String(signature.timestamp)) || ageMs > SIGNATURE_LIFE_MS) throw forged('timestamp');
        const receipts = readEvent(event);
        const digest = sha256(JSON.stringify(receipts)).toString('base64');
        if ((eventOfToken.get(expected) ?? digest) !== digest) throw forged('token');
        eventOfToken.set(expected, digest);
        return receipts;
      },
      close: http.close,
    };
  },
});

function formOf({ to, content, notificationId }: Message<EmailContent>, from: Mailbox): string {
  const form = new URLSearchParams({
    from: formatMailbox(senderOf(from, content)),
    to,
    subject: oneLine(content.subject),
    text: joinPieces(content.text) || ' ',
    'v:notification_id': notificationId,
  });
  const replyTo = replyToOf(content);
  if (content.html) form.set('html', joinPieces(content.html));
  if (replyTo) form.set('h:Reply-To', formatMailbox(replyTo));
  for (const [name, value] of Object.entries(unsubscribeHeaders(content) ?? {})) form.set(`h:${name}`, value);
  return form.toString();
}

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  const { id, message = '' } = readJson(reply.body, replyShape) ?? {};
  if (isSuccess(reply) && id) return { kind: 'ACCEPTED', reference: id.replace(/^<|>$/g, '') };
  if (reply.status === 400) {
    if (/^'?to'? parameter is not a valid address/.test(message)) return addressFault('INVALID_ADDRESS', message);
    if (/^'?from'? parameter|sandbox|free accounts|not allowed to send/i.test(message)) return accountFault(message);
  }
  return outcomeOfStatus(reply, clock);
}

function readEvent(event: Record<string, unknown>): Receipt[] {
  const status = Object(event['delivery-status']) as Record<string, unknown>;
  const kind = kindOf(event);
  return receiptsOf({
    key: [event.id, event.recipient, event.timestamp],
    kind,
    notificationId: Object(event['user-variables']).notification_id,
    address: event.recipient,
    occurredAt: typeof event.timestamp === 'number' ? event.timestamp * SECOND_MS : undefined,
    detail: kind === 'DELIVERED' ? undefined : status.message || status.description,
  });
}

function kindOf({ event, severity, reason }: Record<string, unknown>): Receipt['kind'] | undefined {
  if (event === 'delivered') return 'DELIVERED';
  if (event === 'complained') return 'COMPLAINT';
  if (event === 'rejected') return 'SOFT_BOUNCE';
  return event === 'failed' && severity === 'permanent' ? FAILURE_KINDS.get(reason) ?? 'SOFT_BOUNCE' : undefined;
}
