import { createPublicKey, KeyObject, verify } from 'node:crypto';
import { z } from 'zod';
import { EmailContent, Outcome, Receipt } from '../../domain/message';
import { SECOND_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { Deadline } from './common/deadline';
import { httpUrl, mailbox, pem, providerType, token } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import {
  accountFault,
  addressFault,
  contentFault,
  detailOf,
  headerOf,
  isSuccess,
  NOT_TRIED,
  outcomeOfStatus,
  outcomesOfCall,
  readJson,
  throttled,
  waitOf,
} from './common/outcomes';
import { configured, forged, headerText, receiptsOf, webhookJson } from './common/webhooks';
import { Call, planCalls, requestBodyOf } from './sendgrid-calls';

const errorBody = z.object({ errors: z.array(z.object({ message: z.string(), field: z.string().nullish() })) });

/** Why SendGrid dropped a mail, where that says something about the address. */
const DROP_KINDS = new Map<unknown, Receipt['kind']>([
  ['Bounced Address', 'HARD_BOUNCE'],
  ['Invalid', 'HARD_BOUNCE'],
  ['Spam Reporting Address', 'COMPLAINT'],
]);

export const sendgrid = providerType<EmailContent>()({
  channel: 'EMAIL',
  maxBatch: 500,
  defaultConcurrency: 10,
  fields: {
    apiKey: token,
    from: mailbox,
    webhookPublicKey: pem.optional(),
    baseUrl: httpUrl.default('https://api.sendgrid.com'),
  },
  async create(settings, { clock }) {
    const { apiKey, from, concurrency, timeoutMs } = settings;
    const http = await createHttpClient(settings);
    const headers = { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' };
    const publicKey = publicKeyOf(settings.webhookPublicKey);
    let callsInFlight = 0;

    async function post(call: Call, deadline: Deadline): Promise<Outcome[]> {
      const request = { path: '/v3/mail/send', headers, body: requestBodyOf(call, from), timeoutMs: deadline.leftMs() };
      callsInFlight++;
      const result = await http.call(request, (reply) => outcomesOf(reply, call.items.length, clock));
      callsInFlight--;
      return outcomesOfCall(result, call.items.length);
    }

    return {
      async send(messages) {
        const deadline = new Deadline(timeoutMs);
        const calls = planCalls(messages);
        const outcomes = messages.map(() => NOT_TRIED);
        let next = 0;
        // A send has one connection and borrows others only while they are free, so that it holds up no other send.
        const work = async (borrows: boolean): Promise<void> => {
          while (next < calls.length && (!borrows || callsInFlight < concurrency)) {
            if (next > 0 && deadline.isNear()) return;
            const call = calls[next++];
            (await post(call, deadline)).forEach((outcome, at) => (outcomes[call.items[at].index] = outcome));
          }
        };
        await Promise.all(calls.slice(0, concurrency).map((_call, index) => work(index > 0)));
        return outcomes;
      },
      async receive(request) {
        const key = configured(publicKey, `"webhookPublicKey" to SendGrid's verification key`);
        const timestamp = headerText(request, 'x-twilio-email-event-webhook-timestamp');
        const signature = Buffer.from(headerText(request, 'x-twilio-email-event-webhook-signature'), 'base64');
        if (!verify('sha256', Buffer.concat([Buffer.from(timestamp), request.body]), key, signature)) throw forged();
        return webhookJson(request.body, z.array(z.unknown()), 'a JSON array of events').flatMap(readEvent);
      },
      close: http.close,
    };
  },
});

/** A placeholder counts as no key: SendGrid shows the real one only once the webhook is set up. */
function publicKeyOf(value = ''): KeyObject | undefined {
  try {
    const der = Buffer.from(value.replace(/-----[A-Z ]+-----/g, ''), 'base64');
    const key = createPublicKey({ key: der, format: 'der', type: 'spki' });
    return key.asymmetricKeyType === 'ec' ? key : undefined;
  } catch {
    return undefined;
  }
}

function outcomesOf(reply: Reply, count: number, clock: Clock): Outcome | Outcome[] {
  if (isSuccess(reply)) return { kind: 'ACCEPTED', reference: headerOf(reply, 'x-message-id') };
  const resetSeconds = headerOf(reply, 'x-ratelimit-reset');
  if (reply.status === 429 && resetSeconds) {
    return throttled(detailOf(reply), waitOf(Number(resetSeconds) * SECOND_MS - clock.now()));
  }
  if (reply.status !== 400) return outcomeOfStatus(reply, clock);

  const outcomes = new Array<Outcome>(count).fill(NOT_TRIED);
  for (const { field, message } of readJson(reply.body, errorBody)?.errors ?? []) {
    if (/^from\b/.test(field ?? '')) return accountFault(`${field}: ${message}`);
    // These are the same for the whole call, so smaller calls would fail too.
    if (/^(reply_to|content)\b/.test(field ?? '')) return outcomes.fill(contentFault(`${field}: ${message}`));
    const [, index, part] = /^personalizations\.(\d+)\.?(.*)$/.exec(field ?? '') ?? [];
    if (!(Number(index) < count)) continue;
    outcomes[Number(index)] = part === 'to.0.email' ? addressFault('INVALID_ADDRESS', message) : contentFault(message);
  }
  return outcomes.some((outcome) => outcome !== NOT_TRIED) ? outcomes : outcomeOfStatus(reply, clock);
}

function readEvent(item: unknown): Receipt[] {
  const event = Object(item) as Record<string, unknown>;
  const { sg_event_id, notification_id, email, timestamp, reason } = event;
  return receiptsOf({
    key: [sg_event_id ?? [notification_id, email, timestamp]],
    kind: kindOf(event),
    notificationId: notification_id,
    address: email,
    occurredAt: typeof timestamp === 'number' ? timestamp * SECOND_MS : undefined,
    detail: reason,
  });
}

function kindOf({ event, type = 'bounce', reason }: Record<string, unknown>): Receipt['kind'] | undefined {
  if (event === 'delivered') return 'DELIVERED';
  if (event === 'spamreport') return 'COMPLAINT';
  if (event === 'bounce') return type === 'bounce' ? 'HARD_BOUNCE' : 'SOFT_BOUNCE';
  return event === 'dropped' ? DROP_KINDS.get(reason) ?? 'SOFT_BOUNCE' : undefined;
}
