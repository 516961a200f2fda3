import { generateKeyPairSync, sign } from 'node:crypto';
import { jsonOf, startHttpSimulator } from './http-simulator';
import { Accepted, isEmailAddress, lowerCaseKeys, nextId, RawReply, Report, SimulatorOptions } from './simulator';

const API_KEY = 'SG.simulated';
const KEYS = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const RESERVED_HEADER = /^(to|from|subject|reply-to|b?cc|content-type|content-transfer-encoding|received|x-sg-e?id)$/i;

const EVENTS: Record<string, object> = {
  DELIVERED: { event: 'delivered', response: '250 OK' },
  HARD_BOUNCE: { event: 'bounce', type: 'bounce', status: '5.1.1', reason: '550 5.1.1 No such user' },
  SOFT_BOUNCE: { event: 'bounce', type: 'blocked', status: '5.7.1', reason: '550 5.7.1 Blocked' },
  COMPLAINT: { event: 'spamreport' },
};

function error(status: number, message: string, fields: (string | null)[] = [null]): RawReply {
  return { status, body: { errors: fields.map((field) => ({ message, field, help: null })) } };
}

export function startSendGrid(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'sendgrid',
      fields: () => ({
        apiKey: API_KEY,
        from: 'hello@example.com',
        webhookPublicKey: KEYS.publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
      }),
      path: /^\/v3\/mail\/send$/,
      isAuthorised: ({ headers }) => headers.authorization === `Bearer ${API_KEY}`,
      read(request) {
        if (request.body.length > 30_000_000) return error(413, 'Request too large');
        const mail = jsonOf(request);
        const reference = nextId(22);
        return faultOf(mail) ?? mail.personalizations.map((one: any) => messageOf(mail, one, reference));
      },
      isAddress: isEmailAddress,
      refuse(answer, culprits) {
        const fields = (part: string) => culprits.map((index) => `personalizations.${index}.${part}`);
        if (answer === 'ERROR') return error(503, 'Service unavailable');
        if (answer === 'UNAUTHORIZED') return error(401, 'The authorization grant is invalid');
        if (answer === 'BAD_CONTENT') return error(400, 'The subject is not valid.', fields('subject'));
        if (answer !== 'THROTTLE') return error(400, 'Does not contain a valid address.', fields('to.0.email'));
        const reset = String(Math.floor(Date.now() / 1000) + 1);
        return { ...error(429, 'too many requests'), headers: { 'x-ratelimit-reset': reset } };
      },
      accept: ([{ reference }]) => ({ status: 202, headers: { 'x-message-id': reference } }),
      webhooks: (reports) => [signSendGrid(`${JSON.stringify(reports.map(eventOf))}\r\n`)],
    },
    options,
  );
}

function faultOf({ personalizations, from, reply_to, content, subject }: any) {
  const bad = (field: string, message: string) => error(400, message, [field]);
  if (!(personalizations?.length >= 1 && personalizations.length <= 1000)) return bad('personalizations', '1 to 1000');
  if (!isEmailAddress(from?.email)) return bad('from.email', 'Not a valid address');
  if (reply_to && !isEmailAddress(reply_to.email)) return bad('reply_to.email', 'Not a valid address');
  if (!content?.length || content.some(({ value }: any) => !value)) return bad('content.0.value', 'Must not be empty');
  if (content.findIndex(({ type }: any) => type === 'text/plain') > 0) return bad('content', 'Plain text goes first');
  for (const [index, one] of personalizations.entries()) {
    const at = `personalizations.${index}`;
    if (!(one.subject ?? subject)) return bad(`${at}.subject`, 'The subject is required');
    if (Object.keys(one.headers ?? {}).some((name) => RESERVED_HEADER.test(name)))
      return bad(`${at}.headers`, 'Reserved');
    for (const field of ['substitutions', 'custom_args']) {
      const pairs = Object.entries(one[field] ?? {});
      if (pairs.some(([, value]) => typeof value !== 'string')) return bad(`${at}.${field}`, 'Strings only');
      const bytes = pairs.reduce((sum, [key, value]) => sum + key.length + Buffer.byteLength(value as string), 0);
      if (pairs.length > 100 || bytes > 10_000) return bad(`${at}.${field}`, 'Limited to 100 and to 10000 bytes');
    }
  }
  return undefined;
}

/** Bodies are put together only when read, so that a long run costs little. */
function messageOf(mail: any, one: any, reference: string): Accepted {
  // One tag after another, so that a tag inside a value is replaced too: the worst that SendGrid might do.
  const fill = (value?: string) =>
    Object.entries<string>(one.substitutions ?? {}).reduce((text, [tag, part]) => text?.split(tag).join(part), value);
  const bodyOf = (type: string) => fill(mail.content.find((content: any) => content.type === type)?.value);
  return {
    to: one.to[0].email,
    from: mail.from.email,
    senderName: mail.from.name,
    replyTo: mail.reply_to?.email,
    headers: lowerCaseKeys({ ...mail.headers, ...one.headers }),
    notificationId: one.custom_args?.notification_id,
    reference,
    get subject() {
      return fill(one.subject ?? mail.subject);
    },
    get text() {
      return bodyOf('text/plain') ?? '';
    },
    get html() {
      return bodyOf('text/html');
    },
  };
}

function eventOf({ kind, message, at = Date.now() }: Report) {
  return {
    email: message.to,
    timestamp: Math.floor(at / 1000),
    sg_event_id: nextId(),
    sg_message_id: `${message.reference}.filter0001`,
    notification_id: message.notificationId,
    ...EVENTS[kind],
  };
}

export function signSendGrid(payload: string | Buffer) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const body = Buffer.from(payload);
  const signature = sign('sha256', Buffer.concat([Buffer.from(timestamp), body]), KEYS.privateKey);
  const headers = {
    'content-type': 'application/json',
    'x-twilio-email-event-webhook-timestamp': timestamp,
    'x-twilio-email-event-webhook-signature': signature.toString('base64'),
  };
  return { method: 'POST', query: '', headers, body };
}
