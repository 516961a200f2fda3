import { nextId } from '../../test/simulators/simulator';
import { Handler, responseOf } from './http';
import { check, record } from './ledger';

export const TWILIO = { type: 'twilio', accountSid: `AC${'0'.repeat(32)}`, authToken: 'token', from: '+12025550100' };

const REQUEST_LINE = `POST /2010-04-01/Accounts/${TWILIO.accountSid}/Messages.json `;
const NO_ROUTE = responseOf('400 Bad Request', JSON.stringify({ code: 21612, message: 'No route', status: 400 }));

const [TO, FROM, BODY] = ['To', 'From', 'Body'].map((name) => new RegExp(`(?:^|&)${name}=([^&]*)`));
const fieldOf = (form: string, field: RegExp) => decodeURIComponent(field.exec(form)?.[1].replaceAll('+', ' ') ?? '');

/** It asks for no credentials, since the baseline saves itself that header. */
export const twilio: Handler = (head, form, reply) => {
  if (!head.startsWith(REQUEST_LINE)) throw new Error(`Twilio has no ${head.split('\r\n')[0]}`);
  if (fieldOf(form, FROM) !== TWILIO.from) throw new Error('An SMS has the wrong sender.');
  const to = fieldOf(form, TO);
  const { run, index } = check('SMS', { to, text: fieldOf(form, BODY) });
  if (run.refusing) return reply(NO_ROUTE);
  record(run, index);
  const response = responseOf('201 Created', `{"sid": "SM${nextId()}", "status": "queued", "to": "${to}"}`);
  return run.delayMs ? void setTimeout(reply, run.delayMs, response) : reply(response);
};
