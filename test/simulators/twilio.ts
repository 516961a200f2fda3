import { createHmac } from 'node:crypto';
import { parse } from 'node:querystring';
import { basic, startHttpSimulator } from './http-simulator';
import { nextId, Report, SimulatorOptions } from './simulator';

const ACCOUNT_SID = `AC${'0'.repeat(32)}`;
const AUTH_TOKEN = 'simulated-twilio-token';
const AUTHORIZATION = basic(ACCOUNT_SID, AUTH_TOKEN);
const FROM = '+12025550100';

const error = (status: number, code: number, message: string) => ({ status, body: { code, message, status } });

const REFUSALS = {
  ERROR: error(503, 20503, 'Service unavailable'),
  THROTTLE: { ...error(429, 20429, 'Too many requests'), headers: { 'retry-after': '1' } },
  UNAUTHORIZED: error(401, 20003, 'Authenticate'),
  BAD_ADDRESS: error(400, 21211, "The 'To' number is not a valid phone number."),
  BAD_CONTENT: error(400, 21617, 'The message body exceeds the 1600 character limit.'),
  STOP: error(400, 21610, 'Attempt to send to unsubscribed recipient'),
};

export function startTwilio(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'twilio',
      fields: () => ({ accountSid: ACCOUNT_SID, authToken: AUTH_TOKEN, from: FROM }),
      path: new RegExp(`^/2010-04-01/Accounts/${ACCOUNT_SID}/Messages\\.json$`),
      isAuthorised: ({ headers }) => headers.authorization === AUTHORIZATION,
      read({ body }) {
        const form = parse(body.toString()) as Record<string, string>;
        const from = form.From ?? form.MessagingServiceSid;
        const ttlSeconds = Number(form.ValidityPeriod ?? 14_400);
        if (!from) return error(400, 21603, "A 'From' phone number is required.");
        if (!form.Body) return error(400, 21602, 'Message body is required.');
        if (form.Body.length > 1600) return REFUSALS.BAD_CONTENT;
        if (!Number.isInteger(ttlSeconds) || ttlSeconds < 1 || ttlSeconds > 14_400) {
          return error(400, 21624, 'Invalid validity period.');
        }
        const callbackUrl = form.StatusCallback;
        const notificationId = callbackUrl && /[?&]id=([\w-]+)/.exec(callbackUrl)?.[1];
        const reference = `SM${nextId()}`;
        return [
          { to: form.To, from, text: form.Body, headers: {}, reference, ttlSeconds, callbackUrl, notificationId },
        ];
      },
      isAddress: (to) => /^\+[1-9]\d{6,14}$/.test(to),
      refuse: (answer) => REFUSALS[answer],
      accept: ([{ to, from, text, reference }]) => ({
        status: 201,
        body: { account_sid: ACCOUNT_SID, body: text, from, sid: reference, status: 'queued', to },
      }),
      webhooks: (reports, webhookUrl) => reports.map((report) => webhookOf(report, webhookUrl)),
    },
    options,
  );
}

function webhookOf({ kind, message }: Report, webhookUrl: string) {
  if (kind === 'STOP' || kind === 'START') {
    const form = { MessageSid: `SM${nextId()}`, SmsStatus: 'received', From: message.to, To: FROM, Body: kind };
    return signTwilio(webhookUrl, form);
  }
  const status: Record<string, string> =
    kind === 'DELIVERED'
      ? { MessageStatus: 'delivered' }
      : { MessageStatus: 'undelivered', ErrorCode: kind === 'HARD_BOUNCE' ? '30005' : '30003' };
  const url = message.callbackUrl?.split('#')[0] ?? `${webhookUrl}?id=${message.notificationId}`;
  return signTwilio(url, { MessageSid: message.reference ?? `SM${nextId()}`, To: message.to, From: FROM, ...status });
}

export function signTwilio(url: string, form: Record<string, string>) {
  const names = Object.keys(form).sort();
  const signed = url + names.map((name) => name + form[name]).join('');
  return {
    method: 'POST',
    query: new URL(url).search.slice(1),
    headers: {
      'content-type': 'application/x-www-form-urlencoded',
      'x-twilio-signature': createHmac('sha1', AUTH_TOKEN).update(signed).digest('base64'),
    },
    body: Buffer.from(new URLSearchParams(form).toString()),
  };
}
