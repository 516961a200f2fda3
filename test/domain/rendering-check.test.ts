import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/domain/limits';
import { checkLayout, checkTemplate } from '../../src/domain/rendering/check';
import { checkVariables } from '../../src/domain/rendering/variables';
import { email, sms, templateOf } from './rendering-support';

describe('checkTemplate', () => {
  it.each([
    ['{{#if a}}x{{/each}}', /Does not compile/],
    ['{{a', /Does not compile/],
    ['{{b}}', /b is not declared/],
    ['{{#if a}}{{b}}{{/if}}', /b is not declared/],
    ['{{#each a}}{{../b}}{{/each}}', /b is not declared/],
    ['{{#each a}}{{@root.b}}{{/each}}', /b is not declared/],
    ['{{#each a as |b|}}{{else}}{{b}}{{/each}}', /b is not declared/],
    ['{{../a}}', /goes up further/],
    ['{{@index}}', /not inside an each/],
    ['{{lookup this "secret"}}', /all variables/],
    ['{{#each @root}}{{/each}}', /all variables/],
    ['{{#if (gt secret 5)}}{{/if}}', /is secret/],
    ['{{shout a}}', /helper shout is unknown/],
    ['{{#a}}{{/a}}', /#a is unknown/],
    ['{{#if a a}}{{/if}}', /exactly one/],
    ['{{currency a}}', /wrong arguments/],
    ['{{plural a "one"}}', /wrong arguments/],
    ['{{currency a "euro"}}', /currency code/],
    ['{{date a "YYYY-MM-DD"}}', /time zone/],
    ['{{date a style="tiny"}}', /one of short/],
    ['{{number a toString=1}}', /no option/],
    ['{{> header}}', /Partials/],
    ['{{#*inline "x"}}{{/inline}}', /Decorators/],
  ])('finds the fault in %s', (source, message) => {
    expect(checkTemplate(templateOf(sms(`Hi\n${source}`), ['a', 'secret']))).toEqual([
      { field: 'contents[0].body', line: 2, message: expect.stringMatching(message) },
    ]);
  });

  it.each([
    '{{{a}}}',
    '{{&a}}',
    '<a href={{a}}>',
    '<{{a}}>',
    '<a title=">" {{a}}>',
    '<a onclick="go({{a}})">',
    '<script>"{{a}}"</script>',
    '<style>{{a}}</style>',
  ])('refuses %s in HTML but not in text', (source) => {
    const problems = checkTemplate(templateOf(email({ html: source, body: source }), ['a']));
    expect(problems.map(({ field }) => field)).toEqual(['contents[0].html']);
  });

  it.each([
    `<!DOCTYPE html><style>a>b{content:"'"}</style><p class='{{a}}'>It's 1 < {{a}}</p>`,
    '<td {{#if a}}class="{{a}}"{{else}}hidden{{/if}}>{{a}}</td>',
    '<!--[if mso]><v:rect href="{{a}}"><![endif]--><!--[if !mso]><!-->{{a}}<!--<![endif]-->',
    "<!-- don't put <style> or <b here -->{{a}}",
    '<p style="color:{{a}}">{{#each a as |item|}}{{item.x}}{{y}}{{/each}}</p>',
  ])('accepts %s', (html) => {
    expect(checkTemplate(templateOf(email({ html }), ['a']))).toEqual([]);
  });

  it.each([
    ['contents', templateOf([])],
    ['contents', templateOf(sms('é'.repeat(LIMITS.templateBytes / 2)))],
    ['contents[1].locale', templateOf([sms('a', 'pt-BR'), sms('b', 'pt-br')])],
    ['contents[0].locale', templateOf(sms('a', 'pt_BR'))],
    ['contents[0].subject', templateOf(email({ subject: ' ', body: 'a' }))],
    ['contents[0].body', templateOf(email({}))],
    ['contents[0].replyTo', templateOf(email({ body: 'a', replyTo: 'Help <help@example.com>' }))],
    ['contents[0].html', templateOf({ ...sms('a'), html: 'a' })],
    ['contents[0].data.google.x', templateOf({ channel: 'PUSH', body: 'a', data: { 'google.x': 'a' } })],
    ['contents[0].data.n', templateOf({ channel: 'PUSH', body: 'a', data: { n: 1 as any } })],
    ['contents[0].body', templateOf(sms(`${'\n'.repeat(400_000)}a{{! }}`))],
    ['contents[0].body', templateOf(sms('{{#if 1}}'.repeat(10_000) + '{{/if}}'.repeat(10_000)))],
    ['contents[0].body', templateOf(sms(`{{not ${'(not '.repeat(100)}1${')'.repeat(100)}}}`))],
    ['variables[0].name', templateOf(sms('a'), ['first name'])],
    ['contents[0].body', templateOf(sms(`{{#if 1}}${'{{else if 1}}'.repeat(10_000)}{{/if}}`))],
    ['variables[0].name', templateOf(sms('a'), ['user'])],
    ['variables[1].name', templateOf(sms('a'), ['a', 'a'])],
    ['layout.html', templateOf(email({ html: 'a' }), [], { html: '{{brand}}{{content}}' })],
  ])('points at %s', (field, template) => {
    expect(checkTemplate(template).map((problem) => problem.field)).toEqual([field]);
  });
});

describe('checkLayout', () => {
  const fields = (html: string, text?: string) =>
    checkLayout({ id: 'frame', version: 1, html, text }).map((p) => p.field);

  it('accepts any variable', () => {
    expect(fields('{{brand}}{{{content}}}', '{{content}}')).toEqual([]);
  });

  it.each(['', '{{content}}{{content}}', '{{#if a}}{{content}}{{/if}}'])(
    'wants the content placed once, not %j',
    (source) => {
      expect(fields(source, source)).toEqual(['html', 'text']);
    },
  );
});

describe('checkVariables', () => {
  const template = templateOf(sms('a'), ['note']);
  const strict = { ...template, variables: [...template.variables, { name: 'valueOf', required: true, secret: true }] };

  it('takes nothing as no variables', () => {
    expect([undefined, null, { note: [1] }].map((given) => checkVariables(template, given))).toEqual([
      {},
      {},
      { note: [1] },
    ]);
  });

  it.each([
    ['MISSING_VARIABLE', 'variables.valueOf', {}],
    ['MISSING_VARIABLE', 'variables.valueOf', { valueOf: null }],
    ['UNDECLARED_VARIABLE', 'variables.other', { valueOf: 1, other: 'hunter2' }],
    ['INVALID_INPUT', 'variables', ['hunter2']],
    ['INVALID_INPUT', 'variables.note', { note: [Infinity] }],
    ['LIMIT_EXCEEDED', 'variables.note', { note: 'hunter2'.repeat(20_000) }],
    ['LIMIT_EXCEEDED', 'variables.note', { note: JSON.parse('['.repeat(11) + ']'.repeat(11)) }],
  ])('refuses with %s at %s', (code, field, variables) => {
    let refusal: any;
    try {
      checkVariables(strict, variables);
    } catch (error) {
      refusal = error;
    }
    expect(refusal.code).toBe(code);
    expect(refusal.message).toContain(`${field} `);
    expect(refusal.message).not.toContain('hunter2');
  });
});
