import { createHmac } from 'node:crypto';
import { basic, formOf, jsonWebhook, startHttpSimulator } from './http-simulator';
import { readSender } from './mime';
import { isEmailAddress, nextId, Report, SimulatorOptions } from './simulator';

const API_KEY = 'simulated-mailgun-key';
const SIGNING_KEY = 'simulated-signing-key';

const error = (status: number, message: string) => ({ status, body: { message } });

const REFUSALS = {
  ERROR: error(500, 'Internal server error'),
  THROTTLE: error(429, 'Too many requests'),
  UNAUTHORIZED: { status: 401, body: 'Forbidden' },
  BAD_ADDRESS: error(400, "'to' parameter is not a valid address. please check documentation"),
  BAD_CONTENT: error(400, "Need at least one of 'text' or 'html' parameters specified"),
};

const EVENTS: Record<string, object> = {
  DELIVERED: { event: 'delivered' },
  HARD_BOUNCE: { event: 'failed', severity: 'permanent', reason: 'bounce' },
  SOFT_BOUNCE: { event: 'failed', severity: 'permanent', reason: 'espblock' },
  COMPLAINT: { event: 'complained' },
};

export function startMailgun(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'mailgun',
      fields: () => ({
        apiKey: API_KEY,
        domain: 'example.com',
        from: 'hello@example.com',
        webhookSigningKey: SIGNING_KEY,
      }),
      path: /^\/v3\/example\.com\/messages$/,
      isAuthorised: ({ headers }) => headers.authorization === basic('api', API_KEY),
      read(request) {
        if (request.body.length > 25_000_000) return error(413, 'Request too large');
        const form = formOf(request);
        if (!form.text && !form.html) return REFUSALS.BAD_CONTENT;
        const headers = Object.fromEntries(
          Object.keys(form).flatMap((name) =>
            name.startsWith('h:') ? [[name.slice(2).toLowerCase(), form[name]]] : [],
          ),
        );
        const { subject, text, html, 'v:notification_id': notificationId } = form;
        const replyTo = headers['reply-to'] && readSender(headers['reply-to']).from;
        const mail = { ...readSender(form.from), replyTo, subject, text, html, headers, notificationId };
        return form.to.split(',').map((to) => ({ ...mail, to: to.trim(), reference: `${nextId()}@example.com` }));
      },
      isAddress: isEmailAddress,
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference }]) => ({ status: 200, body: { id: `<${reference}>`, message: 'Queued. Thank you.' } }),
      webhooks: (reports) => reports.map((report) => signMailgun(eventOf(report), report.at)),
    },
    options,
  );
}

function eventOf({ kind, message, at = Date.now() }: Report) {
  const variables = { notification_id: message.notificationId };
  return { id: nextId(), timestamp: at / 1000, recipient: message.to, 'user-variables': variables, ...EVENTS[kind] };
}

export function signMailgun(event: unknown, at = Date.now()) {
  const timestamp = String(Math.floor(at / 1000));
  const token = nextId(50);
  const signature = createHmac('sha256', SIGNING_KEY).update(`${timestamp}${token}`).digest('hex');
  return jsonWebhook({ signature: { timestamp, token, signature }, 'event-data': event });
}
