import { createHmac } from 'node:crypto';
import { jsonOf, jsonWebhook, startHttpSimulator } from './http-simulator';
import { readSender } from './mime';
import { isEmailAddress, lowerCaseKeys, nextId, RawReply, Report, SimulatorOptions } from './simulator';

const API_KEY = 're_simulated';
const SECRET = Buffer.from('simulated-signing-secret');

const error = (status: number, name: string, message: string) => ({
  status,
  body: { statusCode: status, name, message },
});

const REFUSALS = {
  ERROR: error(500, 'internal_server_error', 'An unexpected error occurred.'),
  THROTTLE: { ...error(429, 'rate_limit_exceeded', 'Too many requests.'), headers: { 'retry-after': '1' } },
  UNAUTHORIZED: error(403, 'invalid_api_key', 'API key is invalid.'),
  BAD_ADDRESS: error(422, 'validation_error', 'Invalid `to` field. The email address needs to follow the format.'),
  BAD_CONTENT: error(422, 'missing_required_field', 'Missing `subject` field.'),
};

export function startResend(options: SimulatorOptions = {}) {
  const replies = new Map<string | undefined, RawReply>();
  const replyOf = (references: string[]) => ({
    status: 200,
    body: references.length > 1 ? { data: references.map((id) => ({ id })) } : { id: references[0] },
  });
  return startHttpSimulator(
    {
      type: 'resend',
      fields: () => ({
        apiKey: API_KEY,
        from: 'hello@example.com',
        webhookSigningKey: `whsec_${SECRET.toString('base64')}`,
      }),
      path: /^\/emails(\/batch)?$/,
      isAuthorised: ({ headers }) => headers.authorization === `Bearer ${API_KEY}` && 'user-agent' in headers,
      read(request) {
        const idempotencyKey = request.headers['idempotency-key'] as string | undefined;
        const emails: any[] = request.url === '/emails' ? [jsonOf(request)] : jsonOf(request);
        if (emails.length > 100 || (idempotencyKey ?? '').length > 256)
          return error(422, 'validation_error', 'Too long.');
        if (emails.some(({ subject, text, html }) => !subject || !(text || html))) return REFUSALS.BAD_CONTENT;
        return (
          replies.get(idempotencyKey) ??
          emails.map(({ from, to, reply_to, subject, text, html, headers, tags }) => ({
            ...readSender(from),
            ...{ to: to[0], subject, text, html, idempotencyKey, reference: nextId() },
            replyTo: reply_to && readSender(reply_to).from,
            headers: lowerCaseKeys(headers),
            notificationId: tags?.find(({ name }: any) => name === 'notification_id')?.value,
          }))
        );
      },
      isAddress: isEmailAddress,
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept(messages) {
        const reply = replyOf(messages.map(({ reference }) => reference));
        if (messages[0].idempotencyKey) replies.set(messages[0].idempotencyKey, reply);
        return reply;
      },
      webhooks: (reports) => reports.map((report) => signResend(eventOf(report))),
    },
    options,
  );
}

function eventOf({ kind, message, at = Date.now() }: Report) {
  const type = kind === 'DELIVERED' ? 'email.delivered' : kind === 'COMPLAINT' ? 'email.complained' : 'email.bounced';
  const bounce = { type: kind === 'HARD_BOUNCE' ? 'Permanent' : 'Transient', message: 'Bounced' };
  const data = { email_id: message.reference, to: [message.to], tags: { notification_id: message.notificationId } };
  return { type, created_at: new Date(at).toISOString(), data: type === 'email.bounced' ? { ...data, bounce } : data };
}

export function signResend(event: unknown) {
  const request = jsonWebhook(event);
  const id = `msg_${nextId()}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', SECRET).update(`${id}.${timestamp}.${request.body}`).digest('base64');
  Object.assign(request.headers, { 'svix-id': id, 'svix-timestamp': timestamp, 'svix-signature': `v1,${signature}` });
  return request;
}
