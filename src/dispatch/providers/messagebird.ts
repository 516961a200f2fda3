import { z } from 'zod';
import { Outcome, Receipt, SmsContent } from '../../domain/message';
import { DAY_MS, SECOND_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { httpUrl, providerType, text, token } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import {
  accountFault,
  addressFault,
  detailOf,
  isSuccess,
  outcomeOfStatus,
  readJson,
  timeToLive,
} from './common/outcomes';
import { configured, e164Of, forged, headerText, looseText, receiptsOf, sha256 } from './common/webhooks';
import { WebhookRequest } from './provider';

const MAX_VALIDITY_SECONDS = (3 * DAY_MS) / SECOND_MS;
const NOT_ALLOWED = 2;
const NO_BALANCE = 25;
const UNKNOWN_SUBSCRIBER = '1';

const replyShape = z.object({
  id: looseText,
  errors: z.array(z.object({ code: z.number(), parameter: looseText })).default([]),
});

export const messagebird = providerType<SmsContent>()({
  channel: 'SMS',
  maxBatch: 1,
  fields: {
    accessKey: token,
    from: text,
    webhookSigningKey: token.optional(),
    baseUrl: httpUrl.default('https://rest.messagebird.com'),
  },
  async create(settings, { clock, webhookUrl }) {
    const http = await createHttpClient(settings);
    const headers = { authorization: `AccessKey ${settings.accessKey}`, 'content-type': 'application/json' };
    return {
      async send([message]) {
        const body = JSON.stringify({
          originator: settings.from,
          recipients: [message.to.replace('+', '')],
          body: message.content.body,
          datacoding: 'auto',
          validity: timeToLive(message, clock, MAX_VALIDITY_SECONDS),
          reference: message.notificationId,
          reportUrl: settings.webhookSigningKey && webhookUrl,
        });
        return [await http.call({ path: '/messages', headers, body }, (reply) => outcomeOf(reply, clock))];
      },
      async receive(request) {
        const key = configured(settings.webhookSigningKey, '"webhookSigningKey"');
        await checkSignature(request, configured(webhookUrl, 'TIDINGS_PUBLIC_URL'), key, clock);
        return readStatus(Object.fromEntries(new URLSearchParams(`${request.query}&${request.body}`)));
      },
      close: http.close,
    };
  },
});

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  const { id, errors = [] } = readJson(reply.body, replyShape) ?? {};
  if (isSuccess(reply) && id) return { kind: 'ACCEPTED', reference: id };
  if (reply.status === 429 || reply.status >= 500) return outcomeOfStatus(reply, clock);
  const isOurs = errors.some(
    ({ code, parameter }) =>
      code === NOT_ALLOWED || code === NO_BALANCE || parameter === 'originator' || parameter === 'reportUrl',
  );
  if (isOurs) return accountFault(detailOf(reply));
  if (errors.some(({ parameter }) => parameter === 'recipients'))
    return addressFault('INVALID_ADDRESS', detailOf(reply));
  return outcomeOfStatus(reply, clock);
}

async function checkSignature(request: WebhookRequest, webhookUrl: string, key: string, clock: Clock): Promise<void> {
  const { jwtVerify } = await import('jose');
  const verified = await jwtVerify(headerText(request, 'messagebird-signature-jwt'), Buffer.from(key), {
    issuer: 'MessageBird',
    algorithms: ['HS256', 'HS384', 'HS512'],
    currentDate: new Date(clock.now()),
    clockTolerance: '5 minutes',
  }).catch(() => undefined);
  const { url_hash, payload_hash = sha256('').toString('hex') } = verified?.payload ?? {};
  const url = webhookUrl + (request.query && `?${request.query}`);
  if (url_hash !== sha256(url).toString('hex') || payload_hash !== sha256(request.body).toString('hex')) throw forged();
}

function readStatus(fields: Record<string, string | undefined>): Receipt[] {
  const { id, reference, recipient, status, statusDatetime = '', statusErrorCode, statusReason } = fields;
  const report = {
    key: [id, recipient],
    notificationId: reference,
    address: e164Of(recipient),
    occurredAt: Date.parse(statusDatetime),
  };
  if (status === 'delivered') return receiptsOf({ ...report, kind: 'DELIVERED' });
  if (status !== 'delivery_failed' && status !== 'expired') return [];
  const kind = statusErrorCode === UNKNOWN_SUBSCRIBER ? 'HARD_BOUNCE' : 'SOFT_BOUNCE';
  return receiptsOf({ ...report, kind, detail: statusReason ?? status });
}
