import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Outcome, Receipt, SmsContent } from '../../domain/message';
import { MINUTE_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { httpUrl, providerType, text, token, urlSecret } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import {
  accountFault,
  addressFault,
  contentFault,
  isSuccess,
  outcomeOfStatus,
  outcomesOfCall,
  providerError,
  readJson,
  timeToLive,
} from './common/outcomes';
import { checkUrlSecret, e164Of, eventsOf, looseText, receiptsOf, webhookJson } from './common/webhooks';

const MAX_VALIDITY_MINUTES = 48 * 60;
const FAILED_GROUPS = ['REJECTED', 'UNDELIVERABLE', 'EXPIRED'];
const BAD_NUMBER = /^REJECTED_(INVALID_DESTINATION|PREFIX_MISSING)$/;
const OUR_FAULT = /^REJECTED_(NOT_ENOUGH_CREDITS|PREPAID_PACKAGE_EXPIRED|SOURCE|SENDER|ROUTE_NOT|DESTINATION_NOT_REG)/;

const resultShape = z.object({
  messageId: z.string(),
  status: z.object({ groupName: z.string(), name: looseText }),
  to: z.unknown(),
  callbackData: looseText,
  doneAt: looseText,
  error: z.object({ name: looseText, permanent: z.unknown() }).nullish(),
});
type Result = z.infer<typeof resultShape>;

const replyShape = z.object({ messages: z.array(z.unknown()) });
const reportsShape = z.object({ results: z.array(z.unknown()) });

export const infobip = providerType<SmsContent>()({
  channel: 'SMS',
  maxBatch: 100,
  defaultConcurrency: 10,
  fields: {
    apiKey: token,
    from: text,
    webhookSecret: urlSecret.optional(),
    baseUrl: httpUrl.default('https://api.infobip.com'),
  },
  async create(settings, { clock, webhookUrl }) {
    const { apiKey, from, webhookSecret } = settings;
    const http = await createHttpClient(settings);
    const headers = { authorization: `App ${apiKey}`, 'content-type': 'application/json', accept: 'application/json' };
    const notify = webhookUrl &&
      webhookSecret && { notifyUrl: `${webhookUrl}?secret=${webhookSecret}`, notifyContentType: 'application/json' };
    return {
      async send(messages) {
        // The reply is matched by these, since its order is not promised.
        const ids = messages.map(() => randomUUID());
        const body = JSON.stringify({
          messages: messages.map((message, index) => ({
            from,
            destinations: [{ to: message.to.replace('+', ''), messageId: ids[index] }],
            text: message.content.body,
            validityPeriod: timeToLive(message, clock, MAX_VALIDITY_MINUTES, MINUTE_MS),
            callbackData: message.notificationId,
            ...notify,
          })),
        });
        const request = { path: '/sms/2/text/advanced', headers, body };
        return outcomesOfCall(await http.call(request, (reply) => outcomesOf(reply, ids, clock)), messages.length);
      },
      async receive(request) {
        checkUrlSecret(request, webhookSecret);
        const { results } = webhookJson(request.body, reportsShape, 'a list of Infobip delivery reports');
        return eventsOf(results, resultShape).flatMap(readReport);
      },
      close: http.close,
    };
  },
});

function outcomesOf(reply: Reply, ids: string[], clock: Clock): Outcome | Outcome[] {
  if (!isSuccess(reply)) return outcomeOfStatus(reply, clock);
  const results = eventsOf(readJson(reply.body, replyShape)?.messages ?? [], resultShape);
  const byId = new Map(results.map((result) => [result.messageId, result]));
  return ids.map((id) => outcomeOf(byId.get(id)));
}

function outcomeOf(result: Result | undefined): Outcome {
  if (!result) return { kind: 'UNKNOWN', detail: 'The reply does not mention this message' };
  const { groupName, name = groupName } = result.status;
  if (!FAILED_GROUPS.includes(groupName)) return { kind: 'ACCEPTED', reference: result.messageId };
  if (BAD_NUMBER.test(name)) return addressFault('INVALID_ADDRESS', name);
  if (OUR_FAULT.test(name)) return accountFault(name);
  return name === 'REJECTED_SYSTEM_ERROR' ? providerError(name) : contentFault(name);
}

function readReport({ messageId, status, error, to, callbackData, doneAt = '' }: Result): Receipt[] {
  const report = {
    key: [messageId],
    notificationId: callbackData,
    address: e164Of(to),
    occurredAt: Date.parse(doneAt),
  };
  if (status.groupName === 'DELIVERED') return receiptsOf({ ...report, kind: 'DELIVERED' });
  if (!FAILED_GROUPS.includes(status.groupName)) return [];
  // `permanent` alone is not enough: it is also set for a barred sender or filtered text.
  const isGone = error?.permanent === true && error.name === 'EC_UNKNOWN_SUBSCRIBER';
  const detail = [status.name, error?.name].join(' ').trim();
  return receiptsOf({ ...report, kind: isGone ? 'HARD_BOUNCE' : 'SOFT_BOUNCE', detail });
}
