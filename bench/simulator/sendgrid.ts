import { nextId } from '../../test/simulators/simulator';
import { nameOf, PUBLIC_URL, SUBJECT } from '../messages';
import { Handler, responseOf } from './http';
import { check, indexOf, record } from './ledger';

export const SENDGRID = { type: 'sendgrid', apiKey: 'SG.simulated', from: 'hello@example.com' };

const MAX_REQUEST_BYTES = 30_000_000;
const MAX_PERSONALIZATIONS = 1000;
const MAX_PAIRS = 100;
const MAX_PAIRS_BYTES = 10_000;

interface Personalization {
  to: { email: string }[];
  subject?: string;
  headers?: Record<string, string>;
  substitutions?: Record<string, string>;
  custom_args?: Record<string, string>;
}

interface Mail {
  from: { email: string };
  subject?: string;
  content: { type: string; value: string }[];
  personalizations: Personalization[];
}

/** All that may differ between the messages of a campaign. */
function factsOf({ to, headers }: Personalization, index: number) {
  return [nameOf(index), to[0].email, headers?.['List-Unsubscribe']?.slice(1, -1) ?? PUBLIC_URL];
}

/** Gives the function that rewrites one recipient's value for another. */
function patternOf(value: string, facts: string[]) {
  let pieces: (string | number)[] = [value];
  facts.forEach((fact, at) => {
    const cut = (text: string) => text.split(fact).flatMap((part, place) => (place === 0 ? [part] : [at, part]));
    pieces = pieces.flatMap((piece) => (typeof piece === 'string' ? cut(piece) : piece));
  });
  return (others: string[]) =>
    pieces.reduce<string>((text, piece) => text + (typeof piece === 'string' ? piece : others[piece]), '');
}

function checkPairs(pairs: Record<string, string> = {}) {
  let [count, bytes] = [0, 0];
  for (const key in pairs) {
    count++;
    bytes += key.length + Buffer.byteLength(pairs[key]);
  }
  if (count > MAX_PAIRS || bytes > MAX_PAIRS_BYTES) throw new Error("A personalization is over SendGrid's limits.");
}

function checkInFull(mail: Mail, { to, subject = mail.subject, substitutions = {} }: Personalization) {
  const bodyOf = (wanted: string) =>
    Object.entries(substitutions).reduce(
      (body, [tag, value]) => body?.split(tag).join(value),
      mail.content.find(({ type }) => type === wanted)?.value,
    );
  return check('EMAIL', { to: to[0].email, subject, text: bodyOf('text/plain') ?? '', html: bodyOf('text/html') });
}

/**
 * The first two messages of a call are put together and compared in full, which proves that the shared body holds
 * nothing personal. Another is right if its substitutions are the first's with its own name, address and link.
 */
export const sendgrid: Handler = (head, body, reply) => {
  if (!head.startsWith('POST /v3/mail/send ')) throw new Error(`SendGrid has no ${head.split('\r\n')[0]}`);
  if (!head.includes(`Bearer ${SENDGRID.apiKey}`)) throw new Error('A mail has no API key.');
  const mail: Mail = JSON.parse(body);
  const { personalizations } = mail;
  if (personalizations.length > MAX_PERSONALIZATIONS || Buffer.byteLength(body) > MAX_REQUEST_BYTES) {
    throw new Error("A call is over SendGrid's limits.");
  }
  if (mail.from.email !== SENDGRID.from) throw new Error('A mail has the wrong sender.');
  if (mail.content[0].type !== 'text/plain') throw new Error('SendGrid wants the plain text first.');

  const first = checkInFull(mail, personalizations[0]);
  const tags = Object.entries(personalizations[0].substitutions ?? {}).map(([tag, value]) => ({
    tag,
    valueFor: patternOf(value, factsOf(personalizations[0], first.index)),
  }));

  personalizations.forEach((one, at) => {
    if (one.to.length !== 1) throw new Error('Recipients would see each other.');
    checkPairs(one.substitutions);
    checkPairs(one.custom_args);
    const index = indexOf('EMAIL', one.to[0].email);
    const facts = factsOf(one, index);
    const isLikeFirst = () =>
      !first.run.single &&
      (one.subject ?? mail.subject) === SUBJECT &&
      tags.every(({ tag, valueFor }) => one.substitutions?.[tag] === valueFor(facts));
    record(at === 0 || (at > 1 && isLikeFirst()) ? first.run : checkInFull(mail, one).run, index);
  });
  reply(responseOf('202 Accepted', '', `x-message-id: ${nextId(22)}\r\n`));
};
