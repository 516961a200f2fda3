import { createHash } from 'node:crypto';
import Handlebars from 'handlebars';
import { Standing, Topic } from './choices';
import { STYLE } from './style';

const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');

/** The address is a credential, so it must reach no other site and no cache. */
export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
  'referrer-policy': 'no-referrer',
  'x-robots-tag': 'noindex',
};

function page(main: string): Handlebars.TemplateDelegate {
  return Handlebars.compile(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Email preferences</title>
<style>${STYLE}</style>
</head>
<body><main>${main}</main></body>
</html>
`);
}

// A form without an action posts to the page's own address, whatever prefix a proxy has put before it.
const preferences = page(`
{{#if saved}}<p class="saved" role="status">Your choice is saved.</p>{{/if}}
<form method="post">
{{#with linked}}
  {{#if blockedBy}}
    <h1>You are unsubscribed from {{name}} emails</h1>
    <p>{{#if canResume}}We will not send you any more of them.{{else}}{{state}}.{{/if}}</p>
    {{#if canResume}}<button name="resume" value="{{id}}">Subscribe again</button>{{/if}}
  {{else}}
    <h1>{{#if ../saved}}You are subscribed to {{name}} emails{{else}}Unsubscribe from {{name}} emails?{{/if}}</h1>
    <p>Unsubscribing takes effect at once, and you can undo it here.</p>
    <button class="primary" name="stop" value="{{id}}">Unsubscribe</button>
  {{/if}}
{{else}}
  <h1>Email preferences</h1>
  <p>The email that brought you here is of a kind that cannot be turned off.</p>
{{/with}}
{{#if others}}
  <section>
  <h2>Other emails</h2>
  <ul>
  {{#each others}}
    <li><span>{{name}}<small>{{state}}</small></span>
    {{#unless blockedBy}}<button name="stop" value="{{id}}" aria-label="Unsubscribe from {{name}}">Unsubscribe</button>{{/unless}}
    {{#if canResume}}<button name="resume" value="{{id}}" aria-label="Subscribe to {{name}}">Subscribe</button>{{/if}}
    </li>
  {{/each}}
  </ul>
  </section>
{{/if}}
<section>
{{#if allStopped}}
  <h2>All optional email is stopped</h2>
  <p>{{#if resumed}}Undoing this turns these back on: {{resumed}}.{{else}}Your other choices keep all of it off even if you undo this.{{/if}}</p>
  <button name="resume-all" value="yes">Undo stopping all email</button>
{{else}}
  <h2>Stop all optional email</h2>
  <p>This covers everything above, and any kind that is added later.</p>
  <button name="stop-all" value="yes">Unsubscribe from all</button>
{{/if}}
</section>
</form>
<p class="note">
{{#if suppressed}}For now no email at all goes to your address, whatever you choose here. The sender can lift that block.
{{else}}Essential email, such as receipts and security codes, is still sent.{{/if}}
</p>`);

const STATES: Record<string, string> = {
  OPTED_OUT_GLOBAL: 'Off, since you stopped all optional messages, which only the sender can undo',
  OPTED_OUT_CHANNEL: 'Off, since you stopped all optional email',
  OPTED_OUT_CATEGORY: 'Off, since you stopped this kind on every channel, which only the sender can undo',
  OPTED_OUT_CATEGORY_CHANNEL: 'Unsubscribed',
  OPT_IN_REQUIRED: 'Off until you sign up with the sender',
};

function described(topic: Topic): Topic & { state: string } {
  return { ...topic, state: topic.blockedBy ? STATES[topic.blockedBy] : 'Subscribed' };
}

export function preferencePage(standing: Standing, facts: { saved: boolean; suppressed: boolean }): string {
  return preferences({
    ...facts,
    linked: standing.linked && described(standing.linked),
    others: standing.others.map(described),
    allStopped: standing.allStopped,
    resumed: standing.resumedWithAll.join(', '),
  });
}

const notice = page('<h1>{{title}}</h1><p>{{text}}</p>');

const NOTICES = {
  preview: {
    title: 'This link is from a preview',
    text: 'In a real email it opens that recipient’s own preferences, where they can unsubscribe. Nothing was changed.',
  },
  broken: {
    title: 'This link is not valid',
    text: 'Part of it may have been cut off. Open it again from the email, or copy the whole address.',
  },
  essential: {
    title: 'These emails cannot be turned off',
    text: 'The sender counts them as essential. Open the link in the email to choose which others you get.',
  },
  unreadable: { title: 'Nothing was changed', text: 'Open the link in the email again, and repeat your choice.' },
  unavailable: {
    title: 'Please try again in a moment',
    text: 'Your preferences cannot be reached just now, and a choice you made may not have been saved.',
  },
};

export function noticePage(kind: keyof typeof NOTICES): string {
  return notice(NOTICES[kind]);
}
