import { jsonOf, startHttpSimulator } from './http-simulator';
import { nextId, Report, SimulatorOptions, WEBHOOK_SECRET } from './simulator';

const AUTH_KEY = 'simulated-auth-key';
const TEMPLATE_ID = 'simulated-template';

const error = (status: number, message: string) => ({ status, body: { type: 'error', message } });

const REFUSALS = {
  ERROR: error(503, 'Service unavailable'),
  THROTTLE: error(429, 'Too many requests'),
  UNAUTHORIZED: error(200, 'Authentication failure'),
  BAD_ADDRESS: error(200, 'Invalid mobile number'),
  BAD_CONTENT: error(200, 'Message is empty'),
};

/** Its one registered template is just the variable `body`. */
export function startMsg91(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'msg91',
      fields: () => ({ authKey: AUTH_KEY, templateId: TEMPLATE_ID, webhookSecret: WEBHOOK_SECRET }),
      path: /^\/api\/v5\/flow$/,
      isAuthorised: ({ headers }) => headers.authkey === AUTH_KEY,
      read(request) {
        const { template_id, sender, recipients } = jsonOf(request);
        if (template_id !== TEMPLATE_ID) return error(200, 'Template id is invalid');
        if (recipients.some(({ body }: any) => !body)) return REFUSALS.BAD_CONTENT;
        const sms = { from: sender, headers: {}, reference: nextId(24) };
        return recipients.map((one: any) => ({
          ...sms,
          to: `+${one.mobiles}`,
          text: one.body,
          notificationId: one.CRQID,
        }));
      },
      isAddress: (to) => /^\+[1-9]\d{6,14}$/.test(to),
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference }]) => ({ status: 200, body: { type: 'success', message: reference } }),
      webhooks: (reports) => [
        {
          method: 'POST',
          query: `secret=${WEBHOOK_SECRET}`,
          headers: { 'content-type': 'application/x-www-form-urlencoded' },
          body: Buffer.from(new URLSearchParams({ data: JSON.stringify(reports.map(reportOf)) }).toString()),
        },
      ],
    },
    options,
  );
}

function reportOf({ kind, message }: Report) {
  const status = kind === 'DELIVERED' ? { status: '1', desc: 'DELIVERED' } : { status: '2', desc: 'FAILED' };
  const report = { number: message.to.slice(1), clientid: '', CRQID: message.notificationId ?? '0', ...status };
  return { requestId: message.reference ?? nextId(24), report: [report] };
}
