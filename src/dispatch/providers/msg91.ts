import { z } from 'zod';
import { Outcome, Receipt, SmsContent } from '../../domain/message';
import { Clock } from '../../platform/clock';
import { httpUrl, providerType, text, token, urlSecret } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import { accountFault, contentFault, isSuccess, outcomeOfStatus, readJson } from './common/outcomes';
import { checkUrlSecret, e164Of, eventsOf, looseText, receiptsOf, webhookJson } from './common/webhooks';

const OUR_FAULT = /auth|template|flow|balance|credit|sender|whitelist|account/i;
const DELIVERED = 1;
/** Failed, on the do-not-call list, rejected (twice) and blocked. None says that the number is gone. */
const FAILED = [2, 9, 16, 25, 17];

const replyShape = z.object({ type: z.enum(['success', 'error']), message: looseText });
const fieldsShape = z.record(z.unknown());
/** Version 2 of the webhook posts a list of requests with their reports, version 3 one flat report. */
const requestsShape = z.array(z.unknown()).or(fieldsShape.transform((report) => [report]));

export const msg91 = providerType<SmsContent>()({
  channel: 'SMS',
  maxBatch: 1,
  fields: {
    authKey: token,
    templateId: token,
    variable: token.default('body'),
    from: text.optional(),
    webhookSecret: urlSecret.optional(),
    baseUrl: httpUrl.default('https://control.msg91.com'),
  },
  async create(settings, { clock }) {
    const http = await createHttpClient(settings);
    const headers = { authkey: settings.authKey, 'content-type': 'application/json', accept: 'application/json' };
    return {
      async send([{ to, content, notificationId }]) {
        const recipient = {
          [settings.variable]: content.body,
          mobiles: to.replace('+', ''),
          clientId: notificationId,
          CRQID: notificationId,
        };
        const body = JSON.stringify({
          template_id: settings.templateId,
          sender: settings.from,
          recipients: [recipient],
        });
        return [await http.call({ path: '/api/v5/flow', headers, body }, (reply) => outcomeOf(reply, clock))];
      },
      async receive(request) {
        checkUrlSecret(request, settings.webhookSecret);
        const body = request.body.toString();
        const isForm = request.headers['content-type']?.includes('x-www-form-urlencoded');
        const json = isForm ? new URLSearchParams(body).get('data') ?? '' : body;
        return eventsOf(webhookJson(json, requestsShape, 'a MSG91 delivery report'), fieldsShape).flatMap((sent) =>
          eventsOf([sent.report ?? sent].flat(), fieldsShape).flatMap((report) => readReport(sent.requestId, report)),
        );
      },
      close: http.close,
    };
  },
});

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  const { type, message = '' } = readJson(reply.body, replyShape) ?? {};
  if (type === 'success' && isSuccess(reply)) return { kind: 'ACCEPTED', reference: message };
  if (type !== 'error' || reply.status > 400) return outcomeOfStatus(reply, clock);
  return OUR_FAULT.test(message) ? accountFault(message) : contentFault(message);
}

function readReport(requestId: unknown, report: Record<string, unknown>): Receipt[] {
  const status = typeof report.status === 'object' ? NaN : Number(report.status);
  return receiptsOf({
    key: [requestId, report.number],
    kind: status === DELIVERED ? 'DELIVERED' : FAILED.includes(status) ? 'SOFT_BOUNCE' : undefined,
    // An unset one comes back as "" or "0".
    notificationId: [report.clientid, report.clientId, report.CRQID].find((id) => id && id !== '0'),
    address: e164Of(report.number),
    detail: status === DELIVERED ? undefined : report.failedReason || report.desc,
  });
}
