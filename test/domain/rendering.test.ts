import { describe, expect, it } from 'vitest';
import { MASK } from '../../src/domain/rendering/render';
import { email, failureOf, show, sms, text } from './rendering-support';

describe('values', () => {
  it('reads the profile, attributes and their shorthand', () => {
    expect(text('{{user.name}} {{user.attributes.plan}} {{user.plan}} {{#with user}}{{plan}} {{id}}{{/with}}')).toBe(
      'Ana pro pro pro u1',
    );
  });

  it.each([undefined, null, '', ' '])('fails rather than greet a recipient whose name is %j', (name: any) => {
    for (const source of ['{{user.name}}', '{{upper user.name}}', '{{#with user as |u|}}{{u.name}}{{/with}}']) {
      expect(failureOf(() => text(`Hello ${source},`, {}, { user: { name } }))).toMatch(
        /^MISSING_VALUE: (user|u).name/,
      );
    }
    expect(text('{{default user.name "there"}}{{default user.name ""}}', {}, { user: { name } })).toBe('there');
  });

  it('fails when a loop hides the recipient', () => {
    expect(failureOf(() => text('{{#each a}}Hi {{user.name}}{{/each}}', { a: [1] }))).toMatch(/^MISSING_VALUE/);
    expect(text('{{#each a}}{{@root.user.name}}{{../user.name}}{{/each}}', { a: [1] })).toBe('AnaAna');
  });

  it('prints zero and false, and nothing for an omitted variable', () => {
    const user = { attributes: { n: 0, b: false } };
    const source = '{{user.n}} {{user.b}} [{{a}}{{date a}}{{#if user.age}}x{{/if}}] {{default (number user.age) "-"}}';
    expect(text(source, { a: undefined }, { user })).toBe('0 false [] -');
  });

  it('lets a variable share the name of a helper', () => {
    expect(text('{{currency}} {{currency number currency}}', { currency: 'EUR', number: 2 })).toBe('EUR €2.00');
  });

  it('reaches no prototype', () => {
    const source =
      '[{{a.constructor}}{{a.__proto__}}{{lookup a "toString"}}{{s.constructor.name}}{{l.map}}{{l.length}}]';
    expect(text(source, { a: {}, s: 'x', l: [1, 2] })).toBe('[2]');
  });

  it('names the path, and not the value, of what cannot be printed', () => {
    expect(failureOf(() => text('{{a}}', { a: { b: 1 } }))).toMatch(/^INVALID_VALUE: a must be/);
    expect(failureOf(() => text('{{number a}}', { a: 'hunter2' }))).toBe('INVALID_VALUE: a must be a number.');
  });

  it('never sends an empty message', () => {
    expect(failureOf(() => text('{{a}}', { a: '' }))).toMatch(/^NO_CONTENT/);
  });
});

describe('helpers', () => {
  const at = '2022-07-01T02:30:00Z';
  it.each([
    [
      '{{eq a 5}} {{ne a "5"}} {{gt a 10}} {{lte a 5}} {{lt a b}}',
      { a: 5, b: null },
      {},
      'true false false true false',
    ],
    ['{{gt a b}} {{eq c "7"}}', { a: '10', b: '9', c: '007' }, {}, 'true false'],
    ['{{and a (not b)}} {{or b b}} {{contains a "x"}}', { a: ['x'], b: [] }, {}, 'true false true'],
    ['{{join a}} {{join a "/"}} {{lower "A"}} {{urlEncode "a&b"}}', { a: [1, 2] }, {}, '1, 2 1/2 a a%26b'],
    ['{{number a}} {{number a decimals=0}}', { a: 1234.5 }, { locale: 'de' }, '1.234,5 1.235'],
    ['{{number a style="percent"}}', { a: 0.25 }, { locale: 'not a locale' }, '25%'],
    ['{{currency a "BRL"}}', { a: '1234.5' }, { locale: 'pt_BR' }, 'R$\u00a01.234,50'],
    ['{{date at}} {{time at}}', { at }, { locale: 'de', timeZone: 'America/New_York' }, '30.06.2022 22:30'],
    ['{{dateTime at}} {{time at "Asia/Tokyo"}}', { at: Date.parse(at) }, { locale: 'de' }, '01.07.2022, 02:30 11:30'],
    ['{{date a style="long"}}', { a: '2022-07-01' }, { timeZone: 'Pacific/Honolulu' }, 'July 1, 2022'],
    ['{{time a style="long"}}', { a: '2022-07-01T09:00' }, { locale: 'de', timeZone: 'Asia/Tokyo' }, '09:00:00'],
    ['{{plural a "# item" "# items"}}', { a: 1 }, { locale: 'ja' }, '1 item'],
    ['{{plural a "# item" "# items"}}', { a: 1000 }, { locale: 'de' }, '1.000 items'],
    ['{{plural a zero="none" other="#"}}', { a: 0 }, {}, 'none'],
    ['{{plural a one="# plik" few="# pliki" other="# plików"}}', { a: 22 }, { locale: 'pl' }, '22 pliki'],
  ])('renders %s with %j for %j', (source, variables, user, expected) => {
    expect(text(source, variables, { user })).toBe(expected);
  });

  it.each(['2022-02-30', '07/01/2022', '2022-07-01T25:00Z', 1e20, true])('refuses %j as a date', (a) => {
    expect(failureOf(() => text('{{date a}}', { a }))).toMatch(/^INVALID_VALUE: a must/);
  });

  it('names a bad zone or currency', () => {
    const user = { timeZone: 'Mars/Olympus' };
    expect(failureOf(() => text('{{date at}}', { at }, { user }))).toMatch(/^INVALID_VALUE: user.timeZone/);
    expect(failureOf(() => text('{{currency 1 a}}', { a: 'euros' }))).toMatch(/^INVALID_VALUE: a must/);
    expect(failureOf(() => text('{{currency 1 user.currency}}'))).toMatch(/^MISSING_VALUE: user.currency/);
  });
});

describe('locales', () => {
  const contents = [sms('Brasil', 'pt-BR'), sms('Portugal', 'pt'), sms('fallback')];
  it.each([
    ['PT-br', 'Brasil', 'pt-BR'],
    ['pt-AO', 'Portugal', 'pt'],
    ['fr', 'fallback', undefined],
    [undefined, 'fallback', undefined],
  ])('gives a reader of %s the content %s', (locale, body, chosen) => {
    expect(show(contents, {}, { user: { locale } })).toMatchObject({ text: body, locale: chosen });
  });

  it('fails without content for the locale or the channel', () => {
    expect(failureOf(() => show(sms('Olá', 'pt')))).toMatch(/^NO_CONTENT/);
    expect(failureOf(() => show(contents, {}, { channel: 'PUSH' }))).toMatch(/^NO_CONTENT/);
  });
});

describe('secret variables', () => {
  it.each([
    ['{{secret}} {{open}}', '123456', `${MASK} shown`],
    ['{{number secret}} {{plural secret "#" "#"}} {{default secret open}}', 123456, `${MASK} ${MASK} ${MASK}`],
    ['{{#each secret as |code|}}{{@index}}{{code}}{{this}}{{../open}}{{/each}}', ['a'], `0${MASK}${MASK}shown`],
    ['{{#each secret as |v k|}}{{@key}}{{k}}{{v.length}}{{/each}}', { a: 'b' }, MASK.repeat(3)],
    ['{{#with (lookup secret "a")}}{{b}}{{@root.secret.a.b}}{{/with}}', { a: { b: 1 } }, MASK.repeat(2)],
  ])('are masked in %s', (source, secret, expected) => {
    const variables = { secret, open: 'shown' };
    expect(text(source, variables, { masked: true })).toBe(expected);
    expect(text(source, variables)).not.toContain(MASK);
  });

  it('are masked in every field of an email', () => {
    const content = email({ subject: '{{secret}}', replyTo: '{{secret}}', html: '<a href="{{secret}}">Go</a>' });
    const shown = show(content, { secret: 'zq@example.com' }, { masked: true });
    expect(shown.text).toBe(`Go [${MASK}]`);
    expect(JSON.stringify(shown)).not.toContain('zq');
  });
});

describe('limits', () => {
  const list = Array(1000).fill(1);
  it.each([
    ['steps', '{{#each a}}{{#each ../a}}{{#each ../../a}}{{/each}}{{/each}}{{/each}}', { a: list }],
    ['steps', '{{#each a}}{{#if (contains ../a 2)}}{{/if}}{{/each}}', { a: list }],
    ['bytes', '{{#each a}}{{../b}}{{/each}}', { a: list, b: 'é'.repeat(600) }],
    ['bytes', '{{join a b}}', { a: list, b: 'x'.repeat(100_000) }],
  ])('stops at too many %s in %s', (unit, source, variables) => {
    expect(failureOf(() => text(source, variables))).toMatch(new RegExp(`^RENDER_LIMIT.*${unit}`));
  });

  it('counts what escaping adds, and refuses endless nesting', () => {
    const html = '{{#each a}}{{../b}}{{/each}}';
    expect(failureOf(() => show(email({ html }), { a: list, b: '"'.repeat(500) }))).toMatch(/^RENDER_LIMIT/);
    expect(failureOf(() => show(email({ html: '<div>'.repeat(20_000) })))).toMatch(/^RENDER_LIMIT/);
  });
});

describe('SMS and push', () => {
  it.each([
    ['160 letters', 'a'.repeat(160), 1, 'GSM-7'],
    ['161 letters', 'a'.repeat(161), 2, 'GSM-7'],
    ['159 letters and a euro sign', 'a'.repeat(159) + '€', 2, 'GSM-7'],
    ['70 letters and ŵ', 'a'.repeat(70) + 'ŵ', 2, 'UCS-2'],
    ['Windows line ends', 'a\r\n'.repeat(50), 1, 'GSM-7'],
    ['67 emoji', '😀'.repeat(67), 3, 'UCS-2'],
  ])('counts the segments of %s', (_, a, smsSegments, smsEncoding) => {
    expect(show(sms('{{a}}'), { a })).toMatchObject({ smsSegments, smsEncoding });
  });

  it('renders a push unescaped', () => {
    const a = "O'Brien & <Co>";
    const push = {
      channel: 'PUSH' as const,
      subject: '{{a}}',
      body: '{{a}}',
      link: 'app://{{user.id}}',
      data: { k: '{{a}}' },
    };
    expect(show(push, { a })).toMatchObject({ subject: a, text: a, link: 'app://u1', data: { k: a } });
    expect(show(push, { a: 'éé' }).pushBytes! - show(push, { a: 'ee' }).pushBytes!).toBe(6);
    expect(failureOf(() => show({ ...push, link: '{{a}}' }, { a: 'javascript:x' }))).toMatch(/^INVALID_VALUE: link/);
  });
});
