import { createHash, createHmac } from 'node:crypto';
import { jsonOf, startHttpSimulator } from './http-simulator';
import { nextId, Report, SimulatorOptions } from './simulator';

const ACCESS_KEY = 'simulated-access-key';
const SIGNING_KEY = 'simulated-signing-key';

function error(status: number, code: number, description: string, parameter: string | null = null) {
  return { status, body: { errors: [{ code, description, parameter }] } };
}

const REFUSALS = {
  ERROR: error(500, 99, 'Internal error'),
  THROTTLE: error(429, 429, 'Too many requests'),
  UNAUTHORIZED: error(401, 2, 'Request not allowed (incorrect access_key)', 'access_key'),
  BAD_ADDRESS: error(422, 9, 'no (correct) recipients found', 'recipients'),
  BAD_CONTENT: error(422, 9, 'body is required', 'body'),
};

export function startMessageBird(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'messagebird',
      fields: () => ({ accessKey: ACCESS_KEY, from: 'Tidings', webhookSigningKey: SIGNING_KEY }),
      path: /^\/messages$/,
      isAuthorised: ({ headers }) => headers.authorization === `AccessKey ${ACCESS_KEY}`,
      read(request) {
        const { originator, recipients, body, validity, reference, reportUrl } = jsonOf(request);
        if (!/^(\+?\d{1,17}|.{1,11})$/.test(originator ?? ''))
          return error(422, 10, 'originator is invalid', 'originator');
        if (!body) return REFUSALS.BAD_CONTENT;
        if (!(validity >= 1)) return error(422, 10, 'validity is invalid', 'validity');
        const sms = {
          from: originator,
          text: body,
          ttlSeconds: validity,
          notificationId: reference,
          callbackUrl: reportUrl,
        };
        return recipients.map((to: string) => ({ ...sms, to: `+${to}`, headers: {}, reference: nextId() }));
      },
      isAddress: (to) => /^\+[1-9]\d{6,14}$/.test(to),
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference, to }]) => ({
        status: 201,
        body: { id: reference, recipients: { totalCount: 1, items: [{ recipient: Number(to), status: 'sent' }] } },
      }),
      webhooks: (reports, url) => reports.map((report) => signMessageBird(url, statusOf(report), report.at)),
    },
    options,
  );
}

function statusOf({ kind, message, at = Date.now() }: Report) {
  return {
    id: message.reference ?? nextId(),
    reference: message.notificationId ?? '',
    recipient: message.to.slice(1),
    status: kind === 'DELIVERED' ? 'delivered' : 'delivery_failed',
    statusDatetime: new Date(at).toISOString(),
    ...(kind !== 'DELIVERED' && { statusErrorCode: kind === 'HARD_BOUNCE' ? '1' : '27' }),
  };
}

/** Status reports come as GET requests. */
export function signMessageBird(webhookUrl: string, fields: Record<string, string>, at = Date.now()) {
  const query = new URLSearchParams(fields).toString();
  const url_hash = createHash('sha256')
    .update(webhookUrl + (query && `?${query}`))
    .digest('hex');
  const seconds = Math.floor(at / 1000);
  const signed = [{ alg: 'HS256' }, { iss: 'MessageBird', nbf: seconds, exp: seconds + 60, jti: nextId(), url_hash }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const jwt = `${signed}.${createHmac('sha256', SIGNING_KEY).update(signed).digest('base64url')}`;
  return { method: 'GET', query, headers: { 'messagebird-signature-jwt': jwt }, body: Buffer.alloc(0) };
}
