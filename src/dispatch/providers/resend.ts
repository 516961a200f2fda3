import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { EmailContent, joinPieces, Message, Outcome, Receipt } from '../../domain/message';
import { isOneAddress, oneLine } from '../../domain/rendering/values';
import { Clock } from '../../platform/clock';
import { formatMailbox, replyToOf, senderOf, unsubscribeHeaders } from './common/email';
import { httpUrl, Mailbox, mailbox, mailboxOf, providerType, token } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import {
  accountFault,
  addressFault,
  detailOf,
  isSuccess,
  MALFORMED_ADDRESS,
  NOT_TRIED,
  outcomeOfStatus,
  outcomesOfCall,
  readJson,
} from './common/outcomes';
import {
  configured,
  forged,
  headerText,
  isSameSecret,
  looseText,
  receiptsOf,
  sha256,
  webhookJson,
} from './common/webhooks';

const sentShape = z.object({ id: z.string() });
const acceptedShape = z.object({ data: z.array(sentShape) }).or(sentShape.transform((sent) => ({ data: [sent] })));
const errorShape = z.object({ name: looseText, message: looseText });
const eventShape = z.object({ type: z.string(), created_at: looseText, data: z.record(z.unknown()) });

const KINDS = new Map<string, Receipt['kind']>([
  ['email.delivered', 'DELIVERED'],
  ['email.complained', 'COMPLAINT'],
  ['email.bounced', 'SOFT_BOUNCE'],
  ['email.failed', 'SOFT_BOUNCE'],
  ['email.suppressed', 'SOFT_BOUNCE'],
]);

export const resend = providerType<EmailContent>()({
  channel: 'EMAIL',
  maxBatch: 100,
  defaultConcurrency: 10,
  fields: {
    apiKey: token,
    from: mailbox,
    webhookSigningKey: token.refine((key) => /^whsec_[\w+/]{16}/.test(key), 'must be the whsec_ secret').optional(),
    baseUrl: httpUrl.default('https://api.resend.com'),
  },
  async create(settings, { clock }) {
    const http = await createHttpClient(settings);
    const headers = {
      authorization: `Bearer ${settings.apiKey}`,
      'content-type': 'application/json',
      // Resend refuses a request that has none.
      'user-agent': 'tidings',
    };
    return {
      async send(messages) {
        if (!messages.every(({ to }) => isOneAddress(to))) {
          return messages.map(({ to }) => (isOneAddress(to) ? NOT_TRIED : MALFORMED_ADDRESS));
        }
        const emails = messages.map((message) => emailOf(message, settings.from));
        const key = sha256(JSON.stringify(messages.map(({ idempotencyKey, to }) => [idempotencyKey, to])));
        const request = {
          path: emails.length > 1 ? '/emails/batch' : '/emails',
          headers: { ...headers, 'idempotency-key': key.toString('hex') },
          body: JSON.stringify(emails.length > 1 ? emails : emails[0]),
        };
        return outcomesOfCall(
          await http.call(request, (reply) => outcomesOf(reply, emails.length, clock)),
          emails.length,
        );
      },
      async receive(request) {
        const secret = configured(settings.webhookSigningKey, '"webhookSigningKey"');
        const id = headerText(request, 'svix-id');
        const expected = createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64'))
          .update(`${id}.${headerText(request, 'svix-timestamp')}.`)
          .update(request.body)
          .digest('base64');
        // There are several while a secret is being rotated.
        const signatures = headerText(request, 'svix-signature').split(' ');
        if (!signatures.some((signature) => isSameSecret(signature, `v1,${expected}`))) throw forged();
        return readEvent(id, webhookJson(request.body, eventShape, 'a Resend event'));
      },
      close: http.close,
    };
  },
});

function emailOf({ to, content, notificationId }: Message<EmailContent>, from: Mailbox): object {
  const replyTo = replyToOf(content);
  return {
    from: formatMailbox(senderOf(from, content)),
    to: [to],
    reply_to: replyTo && formatMailbox(replyTo),
    subject: oneLine(content.subject),
    text: joinPieces(content.text) || ' ',
    html: content.html && joinPieces(content.html),
    headers: unsubscribeHeaders(content),
    tags: [{ name: 'notification_id', value: notificationId }],
  };
}

function outcomesOf(reply: Reply, count: number, clock: Clock): Outcome | Outcome[] {
  const sent = isSuccess(reply) ? readJson(reply.body, acceptedShape)?.data : undefined;
  if (sent?.length === count) return sent.map(({ id }) => ({ kind: 'ACCEPTED', reference: id }));
  // An earlier request with this idempotency key arrived, and what became of it is not told.
  if (reply.status === 409) return { kind: 'UNKNOWN', detail: detailOf(reply) };
  const { name = '', message = '' } = readJson(reply.body, errorShape) ?? {};
  if (/quota_exceeded|invalid_from_address/.test(name) || /Invalid `from`|API key/.test(message)) {
    return accountFault(message);
  }
  if (/^Invalid `to` field.*needs to follow/.test(message)) return addressFault('INVALID_ADDRESS', message);
  return outcomeOfStatus(reply, clock);
}

function readEvent(id: string, { type, created_at = '', data }: z.infer<typeof eventShape>): Receipt[] {
  const bounce = Object(data.bounce) as Record<string, unknown>;
  const [to] = [data.to].flat();
  return receiptsOf({
    key: [id],
    kind: type === 'email.bounced' && bounce.type === 'Permanent' ? 'HARD_BOUNCE' : KINDS.get(type),
    notificationId: Object(data.tags).notification_id,
    address: typeof to === 'string' ? mailboxOf(to)?.address : undefined,
    occurredAt: Date.parse(created_at),
    detail: bounce.message ?? Object(data.failed).reason,
  });
}
