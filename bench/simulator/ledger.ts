import { ADDRESSES, Channel, codeOf, emailOf, HTML_END, htmlOf, nameOf } from '../messages';
import { POSTAL_ADDRESS, PUBLIC_URL, SUBJECT, tagIn, textOf } from '../messages';
import { nowMs } from '../timing';

/** One message for each of the first `count` recipients whose index is a multiple of `step`. */
export interface Expectation {
  channel: Channel;
  count: number;
  step?: number;
  /** Each message has a code of its own, and its time of arrival is kept. */
  single?: boolean;
  html?: boolean;
  /** How long the SMS provider takes to answer. */
  delayMs?: number;
  /** The SMS provider turns every message down until it is told to accept. */
  refusing?: boolean;
}

export interface Run extends Expectation {
  tag: string;
  arrived: number;
  lastAtMs: number;
  seen: Uint8Array;
  arrivalsMs: number[];
}

export interface Message {
  to: string;
  text: string;
  subject?: string;
  html?: string;
}

const TEXT_FOOTER = new RegExp(`^(\\n\\nUnsubscribe: ${PUBLIC_URL}/\\S+\\n${POSTAL_ADDRESS})?\\n?$`);
const HTML_FOOTER = new RegExp(`^(<div .*href="${PUBLIC_URL}/.*${POSTAL_ADDRESS}</div></div>)?${HTML_END}$`);

/** Runs are kept to the end, so that a late duplicate is caught too. */
export const runs = new Map<string, Run>();

export function expect(expectation: Expectation) {
  const tag = `r${runs.size}`;
  const seen = new Uint8Array(expectation.count);
  runs.set(tag, { ...expectation, tag, arrived: 0, lastAtMs: 0, seen, arrivalsMs: [] });
  return tag;
}

export function indexOf(channel: Channel, to: string) {
  const index = ADDRESSES[channel].indexOf(to);
  if (ADDRESSES[channel].of(index) !== to) throw new Error(`${to} is nobody's address.`);
  return index;
}

/** Checks all of a message's content against its address. */
export function check(channel: Channel, { to, text, subject, html }: Message) {
  const run = runs.get(tagIn(text) ?? '');
  if (run?.channel !== channel) throw new Error(`${to} got a message that nobody sent: ${text}`);
  const index = indexOf(channel, to);
  const code = run.single ? codeOf(run.tag, index) : run.tag;
  const wanted = textOf(nameOf(index), code);
  const isRight = channel === 'EMAIL' ? hasFooter(text, wanted, TEXT_FOOTER) : text === wanted;
  if (!isRight) throw new Error(`${to} got ${JSON.stringify(text)} in place of "${wanted}".`);
  if (channel !== 'SMS' && subject !== SUBJECT) throw new Error(`${to} got the subject "${subject}".`);
  if (run.html && !hasFooter(html ?? '', htmlOf(nameOf(index), emailOf(index), code), HTML_FOOTER)) {
    throw new Error(`${to} got the wrong HTML.`);
  }
  return { run, index };
}

function hasFooter(whole: string, start: string, footer: RegExp) {
  return whole.slice(0, start.length) === start && footer.test(whole.slice(start.length));
}

export function record(run: Run, index: number) {
  const place = index / (run.step ?? 1);
  if (run.seen[place] === undefined) throw new Error(`Recipient ${index} is not in the audience of ${run.tag}.`);
  if (run.seen[place]++ > 0) throw new Error(`Recipient ${index} got ${run.tag} twice.`);
  run.arrived++;
  run.lastAtMs = nowMs();
  if (run.single) run.arrivalsMs[place] = run.lastAtMs;
}
