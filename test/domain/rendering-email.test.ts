import { describe, expect, it } from 'vitest';
import { EmailContent, joinPieces } from '../../src/domain/message';
import { createRenderer } from '../../src/domain/rendering/render';
import { email, failureOf, show, templateOf, USER } from './rendering-support';

describe('escaping', () => {
  it('escapes in HTML only', () => {
    const name = "O'Brien & <Co>";
    const content = email({ subject: '{{user.name}}', senderName: '{{user.name}}', html: '<h1>{{user.name}}</h1>' });
    expect(show(content, {}, { user: { name } })).toMatchObject({
      subject: name,
      senderName: name,
      text: name,
      html: '<h1>O&#x27;Brien &amp; &lt;Co&gt;</h1>',
    });
  });

  it('keeps headers to one line and reply-to to one address', () => {
    const content = email({ subject: '{{a}}', senderName: '{{a}}', replyTo: '{{b}}', body: 'x' });
    expect(show(content, { a: 'A\r\nBcc: x', b: 'a@example.com\n' })).toMatchObject({
      subject: 'A Bcc: x',
      senderName: 'A Bcc: x',
      replyTo: 'a@example.com',
    });
    expect(failureOf(() => show(content, { a: 'A', b: 'a@example.com,b@example.com' }))).toMatch(
      /^INVALID_VALUE: replyTo/,
    );
  });

  it.each([
    [' Java\tScript:x', ''],
    ['java', 'script:x'],
    ['', 'data:text/html,x'],
  ])('refuses a link made of %j and %j', (a, b) => {
    expect(failureOf(() => show(email({ html: '<a href="{{a}}{{b}}">x</a>' }), { a, b }))).toMatch(/^INVALID_VALUE/);
  });
});

describe('derived text', () => {
  it('keeps rows, conditions, numbering and links', () => {
    const html = `<html><head><title>No</title><style>p{}</style></head><body><div style="display:none">No</div>
      <table>{{#each rows}}{{#if sold}}<tr><td>{{name}}</td><td>{{sold}}</td></tr>{{/if}}{{/each}}</table>
      <ol>{{#each rows}}<li>{{name}}</li>{{/each}}</ol>
      <p><a href="{{#if url}}{{url}}{{else}}#{{/if}}"><img src="a.png" alt="Q&amp;A"></a></p>
      <p><a href="{{url}}">{{url}}</a></p></body></html>`;
    const rows = [{ name: '<a>', sold: 1 }, { name: 'b' }, { name: 'c', sold: 3 }];
    const url = 'https://example.com/?a=1&b=2';
    expect(show(email({ html }), { rows, url }).text).toBe(
      `<a> 1\nc 3\n\n 1. <a>\n 2. b\n 3. c\n\nQ&A [${url}]\n\n${url}`,
    );
  });

  it('yields to a body', () => {
    expect(show(email({ html: '<p>Rich</p>', body: 'Plain' })).text).toBe('Plain');
  });
});

describe('layouts', () => {
  const html = '<body><p>Top {{a}}</p>{{content}}</body>';
  const text = 'Above\n{{content}}\nBelow';
  it.each([
    [{ html: '<p>Hi</p>' }, { html }, 'Top 1\n\nHi', '<body><p>Top 1</p><p>Hi</p></body>'],
    [{ html: '<p>Hi</p>' }, { html, text }, 'Above\nHi\nBelow', '<body><p>Top 1</p><p>Hi</p></body>'],
    [{ body: 'Hi' }, { html, text }, 'Above\nHi\nBelow', undefined],
  ])('puts %j in %j', (fields, layout, expectedText, expectedHtml) => {
    expect(show(email(fields), { a: 1 }, { layout })).toMatchObject({ text: expectedText, html: expectedHtml });
  });
});

describe('the unsubscribe footer', () => {
  const unsubscribe = { url: 'https://example.com/u/abc', postalAddress: '1 High St' };
  const count = (text: string | undefined, part: string) => text!.split(part).length - 1;

  it.each([
    'Hi',
    '<a href="{{unsubscribeUrl}}">Leave</a>',
    '{{postalAddress}}',
    '<a href="{{unsubscribeUrl}}">Leave</a> {{postalAddress}}',
    'Hi {{#if user.age}}{{unsubscribeUrl}} {{postalAddress}}{{/if}}',
  ])('leaves each part with one link and one address, given %s', (source) => {
    const shown = show(email({ html: `<html><body>${source}</BODY></html>` }), {}, { unsubscribe });
    for (const part of [shown.text, shown.html]) {
      expect([count(part, unsubscribe.url), count(part, unsubscribe.postalAddress)]).toEqual([1, 1]);
    }
    expect(shown.html).toMatch(/<\/BODY><\/html>$/);
  });

  it('judges text and HTML apart, and ignores comments', () => {
    const shown = show(
      email({ html: '<!-- {{unsubscribeUrl}} -->Hi', body: '{{unsubscribeUrl}}' }),
      {},
      { unsubscribe },
    );
    expect(shown.text).toBe(`${unsubscribe.url}\n\n1 High St`);
    expect(shown.html).toContain('>Unsubscribe</a>');
  });

  it('follows each request of one renderer', () => {
    const render = createRenderer(templateOf(email({ body: 'Hi' })));
    const results = [unsubscribe, undefined, { url: 'https://example.com/u/x' }].map((unsubscribe) => {
      const content = render({ channel: 'EMAIL', user: USER, variables: {}, unsubscribe }).content as EmailContent;
      return [joinPieces(content.text), content.unsubscribeUrl];
    });
    expect(results).toEqual([
      [`Hi\n\nUnsubscribe: ${unsubscribe.url}\n1 High St`, unsubscribe.url],
      ['Hi', undefined],
      ['Hi\n\nUnsubscribe: https://example.com/u/x', 'https://example.com/u/x'],
    ]);
  });
});

describe('pieces', () => {
  const long = `<p>${'Fixed words. '.repeat(100)}</p>`;
  const html = `${long}{{user.name}}{{#if vip}}${long}{{/if}}{{#each rows}}${long}<b>{{this}}</b>, {{@index}}{{/each}}`;
  const render = createRenderer(templateOf(email({ html }), ['vip', 'rows']));
  const piecesFor = (name: string, variables: any) =>
    render({ channel: 'EMAIL', user: { ...USER, name }, variables }).content as Required<EmailContent>;

  it('shares one array among messages that took the same path', () => {
    const [ana, bo, vip] = [piecesFor('Ana', {}), piecesFor('Bo', {}), piecesFor('Cy', { vip: true })];
    expect(bo.html.shared).toBe(ana.html.shared);
    expect(bo.text.shared).toBe(ana.text.shared);
    expect(vip.html.shared).not.toBe(ana.html.shared);
    expect(bo.html.own).toEqual(['', 'Bo']);
  });

  it('keeps the markup of a loop out of what each recipient carries', () => {
    const { own } = piecesFor('Ana', { rows: Array(50).fill('row') }).html;
    expect(own.length).toBe(52);
    expect(own.join('').length).toBeLessThan(1000);
  });
});
