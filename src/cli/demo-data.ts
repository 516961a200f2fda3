import { SANDBOX_ADDRESSES } from '../dispatch/providers/sandbox';

const GIVEN_NAMES = ['Ada', 'Bruno', 'Chiara', 'Deepa', 'Emeka', 'Freya', 'Goro', 'Hana', 'Inês', 'Jonas', 'Kofi'];
const FAMILY_NAMES = ['Okafor', 'Silva', 'Müller', 'Patel', 'Tanaka', "O'Brien", 'Novak', 'Haddad', 'Larsen'];
const PLANS = ['pro', 'free', 'team', 'pro', 'free'];
const REGIONS = [
  ['en-GB', 'Europe/London'],
  ['pt-BR', 'America/Sao_Paulo'],
  ['en-US', 'America/New_York'],
  ['de-DE', 'Europe/Berlin'],
  ['en-IN', 'Asia/Kolkata'],
  ['en-US', 'America/Los_Angeles'],
  ['en-AU', 'Australia/Sydney'],
];
/** 555-0100 to 555-0199 are kept for fiction in each area. The sandbox's own numbers are in area 202. */
const AREA_CODES = [212, 213, 303, 305, 312, 404, 415, 503, 512, 617];

/** By place in the list; all are on a paid plan, so the campaign meets them. */
const TROUBLE: Record<number, { email?: string; phone?: string }> = {
  2: { email: SANDBOX_ADDRESSES.invalid.EMAIL },
  5: { email: SANDBOX_ADDRESSES.bounce.EMAIL },
  7: { phone: SANDBOX_ADDRESSES.invalid.SMS },
};

const pick = <Item>(items: readonly Item[], index: number): Item => items[index % items.length];

export const recipientId = (index: number): string => `user-${index + 1}`;

/** As JSON Lines. */
export function* generateRecipients(count: number): Generator<string> {
  for (let index = 0; index < count; index += 1) {
    const [locale, timeZone] = pick(REGIONS, index);
    const line = String(100 + (Math.floor(index / AREA_CODES.length) % 100));
    const recipient = {
      id: recipientId(index),
      name: `${pick(GIVEN_NAMES, index)} ${pick(FAMILY_NAMES, index)}`,
      email: `${recipientId(index)}@example.com`,
      phone: index % 12 === 11 ? undefined : `+1${pick(AREA_CODES, index)}5550${line}`,
      locale,
      timeZone,
      attributes: { plan: pick(PLANS, index), projects: (index * 7) % 23 },
      optOuts: index % 25 === 3 ? 'product' : index % 40 === 8 ? 'sms' : undefined,
      ...TROUBLE[index],
    };
    yield `${JSON.stringify(recipient)}\n`;
  }
}

export const LAYOUT = {
  id: 'plain',
  html: '<div style="max-width:560px;margin:0 auto;padding:24px;font:16px/1.5 sans-serif;color:#1b1f27">{{content}}</div>',
};

function email(subject: string, text: string, locale?: string): object {
  return { channel: 'EMAIL', locale, subject, body: text, html: `<h2>${subject}</h2><p>${text}</p>` };
}

export const TEMPLATES = [
  {
    id: 'login_code',
    category: 'security',
    variables: [{ name: 'code', secret: true }],
    contents: [{ channel: 'SMS', body: 'Your sign-in code is {{code}}.' }],
  },
  {
    // Not `marketing`, whose quiet hours would keep part of the campaign waiting until someone's morning.
    id: 'feature_news',
    category: 'product',
    layoutId: LAYOUT.id,
    variables: [{ name: 'feature' }],
    contents: [
      email('New: {{feature}}', 'Hello {{user.name}}, {{feature}} is now part of your plan.'),
      email('Novidade: {{feature}}', 'Olá {{user.name}}, {{feature}} agora faz parte do seu plano.', 'pt'),
      email('Neu: {{feature}}', 'Hallo {{user.name}}, {{feature}} gehört jetzt zu Ihrem Tarif.', 'de'),
      { channel: 'SMS', body: '{{feature}} is now part of your plan.' },
    ],
  },
  {
    id: 'order_shipped',
    category: 'transactional',
    layoutId: LAYOUT.id,
    variables: [{ name: 'order' }],
    contents: [
      email('Order {{order}} is on its way', 'Hello {{user.name}}, your order has left our warehouse.'),
      { channel: 'PUSH', subject: 'On its way', body: 'Order {{order}} has shipped.' },
    ],
  },
  {
    id: 'upgrade_offer',
    category: 'marketing',
    layoutId: LAYOUT.id,
    contents: [email('A month of Pro, on us', 'Hello {{user.name}}, try Pro free for a month.')],
  },
];
