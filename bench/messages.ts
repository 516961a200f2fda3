/** Who gets what. The driver makes its requests from this, and the simulator its checks. */
import { phoneOf } from '../test/support/api';

export const PUBLIC_URL = 'https://notify.example.com';
export const POSTAL_ADDRESS = 'Acme, 1 Main Street, Denver';
export const SUBJECT = 'Hello';
export const COHORTS = 1000;

export type Channel = 'EMAIL' | 'SMS' | 'PUSH';

const FIRST_NAMES = ['Ann', 'Mateo', 'Renée', 'Priya', 'Jürgen', 'Oluwaseun', 'Li'];

export const idOf = (index: number) => `u${String(index).padStart(7, '0')}`;
export const nameOf = (index: number) => `${FIRST_NAMES[index % FIRST_NAMES.length]} ${index}`;
export const emailOf = (index: number) => `person${index}@example.com`;
export const tokenOf = (index: number) => `device${index}:${'t'.repeat(140)}`;

export const ADDRESSES: Record<Channel, { of(index: number): string; indexOf(address: string): number }> = {
  EMAIL: { of: emailOf, indexOf: (address) => parseInt(address.slice('person'.length)) },
  SMS: { of: phoneOf, indexOf: (address) => Number(address) - Number(phoneOf(0)) },
  PUSH: { of: tokenOf, indexOf: (address) => parseInt(address.slice('device'.length)) },
};

/** Nobody has a zone, so the time of day never defers a campaign. */
export const recipientOf = (index: number) => ({
  id: idOf(index),
  name: nameOf(index),
  email: emailOf(index),
  phone: phoneOf(index),
  attributes: { tier: index % 10 === 0 ? 'gold' : 'basic', cohort: index % COHORTS },
});

/** Matches every `step`th recipient. The step must divide the number of cohorts. */
export function filterOf(step: number) {
  if (step === 1) return [];
  if (step === 10) return [{ attribute: 'tier', op: 'EQ', value: 'gold' }];
  return [{ attribute: 'cohort', op: 'IN', value: Array.from({ length: COHORTS / step }, (_, at) => at * step) }];
}

/** A code starts with the tag of its run, which tells the simulator what to expect. */
export const codeOf = (tag: string, index: number) => `${tag}x${index}`;
export const tagIn = (text: string) => /code is (r\d+)/.exec(text)?.[1];

export const textOf = (name: string, code: string) => `Hello ${name}, your code is ${code}.`;

const offer = (number: number) =>
  `<tr><td style="padding:12px 24px;font:15px/1.5 Helvetica,Arial,sans-serif;color:#222222">` +
  `<a href="https://shop.example.com/items/${number}" style="color:#0a58ca;text-decoration:none">Item ${number}</a>` +
  `<p style="margin:4px 0">Back in stock this week, in ${number + 2} colours, with free returns.</p></td></tr>\n`;
const offers = (from: number) => Array.from({ length: 53 }, (_, at) => offer(from + at)).join('');
const [UPPER_OFFERS, LOWER_OFFERS] = [offers(0), offers(53)];

export const HTML_END = '</body></html>';

/** 30 KB, personal at its top, middle and bottom. It stops short of `HTML_END`, where a footer may go. */
export const htmlOf = (name: string, email: string, code: string) =>
  `<html><body><h1>Hello ${name}</h1><table>${UPPER_OFFERS}</table><p>${name}, your code is ${code}.</p>` +
  `<table>${LOWER_OFFERS}</table><p>Sent to ${email}</p>`;

const body = textOf('{{user.name}}', '{{code}}');
const email = { channel: 'EMAIL', subject: SUBJECT, body };
const contents = [email, { channel: 'SMS', body }, { channel: 'PUSH', subject: SUBJECT, body }];
const html = htmlOf('{{user.name}}', '{{user.email}}', '{{code}}') + HTML_END;

export const TEMPLATES = [
  { id: 'offer', category: 'marketing', variables: [{ name: 'code' }], contents },
  { id: 'newsletter', category: 'marketing', variables: [{ name: 'code' }], contents: [{ ...email, html }] },
  { id: 'receipt', category: 'transactional', variables: [{ name: 'code' }], contents },
  { id: 'code', category: 'security', variables: [{ name: 'code', secret: true }], contents },
];
