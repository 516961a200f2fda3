import fc from 'fast-check';
import Handlebars from 'handlebars';
import { expect, it } from 'vitest';
import { Refusal } from '../../src/domain/refusal';
import { checkLayout, checkTemplate } from '../../src/domain/rendering/check';
import { HELPERS } from '../../src/domain/rendering/helpers';
import { describeContent } from '../../src/domain/rendering/preview';
import { createRenderer } from '../../src/domain/rendering/render';
import { checkVariables } from '../../src/domain/rendering/variables';
import { email, failureOf, sms, templateOf, USER } from './rendering-support';

const RUNS = { seed: 1, numRuns: 500 };
const joined = (piece: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(piece, { maxLength }).map((pieces) => pieces.join(''));

const scalar = fc.oneof(fc.constantFrom(0, 1, true, false, null, '', '<a href="x">&\'=`'), fc.string());
const leaf = fc.record({ a: scalar, b: scalar });
const nested = (inner: fc.Arbitrary<any>) =>
  fc.record({
    a: scalar,
    b: fc.oneof(scalar, fc.array(scalar, { maxLength: 2 })),
    one: fc.option(inner),
    many: fc.oneof(fc.array(inner, { maxLength: 3 }), fc.record({ x: inner, y: inner })),
  });

/** Valid sources, `open` naming the each and with blocks around them. */
function source(depth: number, open: string[]): fc.Arbitrary<string> {
  const loops = open.filter((name) => name === 'each').length;
  const holders = ['', 'this.', './', '@root.', ...open.map((_, up) => '../'.repeat(up + 1))];
  holders.push(...open.map((_, level) => `item${level}.`));
  const paths = [
    ...holders.flatMap((holder) => [`${holder}a`, `${holder}b`]),
    ...['one.a', 'many.length', 'many.[0].a', 'b.length'],
    ...(loops > 0 ? ['@index', '@key', '@first', '@last', `key${open.indexOf('each')}`] : []),
    ...(loops > 1 ? ['@../index'] : []),
  ];
  const path = fc.constantFrom(...paths);
  const tilde = fc.constantFrom('', '', '~');
  const pieces = [
    fc.constantFrom('x', ' ', '\n', '\n  ', '<p>A stretch long enough to be shared</p>', '{{! note }}', '\\{{a}} '),
    fc.tuple(tilde, path, tilde).map(([left, name, right]) => `{{${left}${name}${right}}}`),
    fc.constant('{{lookup one "a"}}'),
  ];
  if (depth > 0) {
    const same = source(depth - 1, open);
    const tail = fc.oneof(
      fc.constant(''),
      same.map((body) => `{{else}}${body}`),
      fc.tuple(path, same).map(([name, body]) => `{{else if ${name}}}${body}`),
    );
    const block = (name: string, head: fc.Arbitrary<string>, body: fc.Arbitrary<string>) =>
      fc.tuple(head, tilde, body, tail).map(([h, t, b, e]) => `{{#${name} ${h}${t}}}${b}${e}{{/${name}}}`);
    const level = open.length;
    pieces.push(
      block('if', fc.oneof(path, fc.constantFrom('many', 'a includeZero=true')), same),
      block('unless', path, same),
      block('each', fc.constant(`many as |item${level} key${level}|`), source(depth - 1, [...open, 'each'])),
      block('with', fc.constant(`one as |item${level}|`), source(depth - 1, [...open, 'with'])),
      fc.tuple(path, same).map(([name, body]) => `{{^if ${name}}}${body}{{/if}}`),
    );
  }
  return joined(fc.oneof(...pieces), 5);
}

it('renders what Handlebars renders, message after message', () => {
  const messages = fc.array(nested(nested(leaf)), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(source(3, []), messages, (inner, variableSets) => {
      const body = `.${inner}`;
      const template = templateOf(email({ body, html: body }), ['a', 'b', 'one', 'many']);
      expect(checkTemplate(template)).toEqual([]);
      const render = createRenderer(template);
      const reference = Handlebars.compile(body);
      for (const variables of variableSets) {
        const { text, html } = describeContent(render({ channel: 'EMAIL', user: USER, variables }));
        const expected = reference(variables);
        expect(html).toBe(expected);
        expect(Handlebars.escapeExpression(text)).toBe(
          expected.replace(/<\/?p>/g, (tag) => Handlebars.escapeExpression(tag)),
        );
      }
    }),
    RUNS,
  );
});

const word = fc.constantFrom(
  ...['a', 'a', 'b', 'secret', 'secret.0', 'a.[0]', 'this', '..', '../a', '@root', '@key', 'user', 'user.x', '[]'],
  ...['"EUR"', '"#"', '1', '-0.5', 'null', 'undefined', 'true', '__proto__', 'style="full"', 'other="#"', 'decimals=a'],
);
const helper = fc.constantFrom(...HELPERS.keys());
const callOf = (argument: fc.Arbitrary<string>) =>
  fc
    .tuple(helper, fc.array(argument, { minLength: 1, maxLength: 2 }))
    .map(([name, rest]) => `${name} ${rest.join(' ')}`);
const call = callOf(
  fc.oneof(
    word,
    word,
    callOf(word).map((inner) => `(${inner})`),
  ),
);
const debris = fc.constantFrom(
  ...[
    '{{',
    '}}',
    '{{{',
    '}}}',
    '{{{{',
    '}}}}',
    '#',
    '/',
    '^',
    '>',
    '*',
    '(',
    ')',
    '~',
    '\\',
    '"',
    ' ',
    '\0',
    ' as |a|',
  ],
  ...[
    '{{else}}',
    '{{#if a}}',
    '{{/if}}',
    '{{content}}',
    '<',
    '<a href="',
    '<!--',
    '<ol type="i" start="-9"><li>',
    '&#xfdd0;9&#xfdd1;',
  ],
);
const json = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string16bits(), fc.constantFrom('2022-07-01', 'EUR', 1e308));

it('answers any source with problems, a message or a RenderFailure', () => {
  const anySource = fc.oneof(
    joined(fc.oneof(debris, word, helper), 8),
    fc.oneof(word, call).map((inner) => `{{${inner}}}`),
    fc.tuple(fc.constantFrom('each', 'with', 'if'), word, call).map(([n, w, c]) => `{{#${n} ${w}}}{{${c}}}{{/${n}}}`),
  );
  const variableSets = fc.record({ a: json, b: json, secret: json });
  fc.assert(
    fc.property(anySource, variableSets, fc.string(), (html, variables: any, locale) => {
      const template = templateOf(email({ html }), ['a', 'b', 'secret']);
      for (const problem of [...checkTemplate(template), ...checkLayout({ id: 'l', version: 1, html })]) {
        expect(problem.message).not.toMatch(/Cannot read/);
      }
      const user = { ...USER, locale, attributes: { x: variables.a } };
      expect(failureOf(() => createRenderer(template)({ channel: 'EMAIL', user, variables }))).toMatch(
        /^(no failure|MISSING_VALUE|NO_CONTENT|INVALID_VALUE|RENDER_LIMIT)/,
      );
    }),
    { ...RUNS, numRuns: 4000 },
  );
});

it('gives the same masked message whatever the secret is', () => {
  const argument = fc.constantFrom('secret', 'a', '"EUR"');
  const code = fc.integer({ min: 100_000, max: 999_999 });
  fc.assert(
    fc.property(
      callOf(
        fc.oneof(
          argument,
          callOf(argument).map((c) => `(${c})`),
        ),
      ),
      code,
      code,
      (inner, one, other) => {
        const render = createRenderer(
          templateOf(sms(`.{{${inner}}}{{#with (${inner})}}{{this}}{{/with}}`), ['a', 'secret']),
        );
        const shown = (secret: number) => {
          let body = '';
          const request = { channel: 'SMS' as const, user: USER, variables: { a: 500_000, secret }, masked: true };
          return failureOf(() => (body = describeContent(render(request)).text)) + body;
        };
        expect(shown(one)).toBe(shown(other));
      },
    ),
    RUNS,
  );
});

it('answers any variables with JSON or a Refusal', () => {
  const anything = fc.anything({ withBigInt: true, withDate: true, withMap: true, withNullPrototype: true });
  fc.assert(
    fc.property(fc.oneof(anything, fc.record({ a: anything })), (variables) => {
      let checked;
      try {
        checked = checkVariables(templateOf(sms('x'), ['a']), variables);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
        return;
      }
      expect(JSON.stringify(checked)).toBe(JSON.stringify(variables ?? {}));
    }),
    RUNS,
  );
});
