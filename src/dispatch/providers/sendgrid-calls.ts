import { randomBytes } from 'node:crypto';
import { EmailContent, joinPieces, Message, NOTHING_SHARED, Pieces } from '../../domain/message';
import { oneLine } from '../../domain/rendering/values';
import { groupBy } from '../../platform/collections';
import { replyToOf, senderOf, unsubscribeHeaders } from './common/email';
import { Mailbox } from './common/fields';

/** For each personalization: the lowest figures that SendGrid documents. */
const MAX_SUBSTITUTIONS = 100;
const MAX_SUBSTITUTION_BYTES = 10_000;
/** A tag, with the JSON around it and its value. */
const TAG_BYTES = 24;

interface Item {
  /** Its place in the `send`. */
  index: number;
  message: Message<EmailContent>;
  /** The own parts of the text, then those of the HTML. */
  parts: readonly string[];
}

/** Messages that can go as one body with substitutions. */
export interface Call {
  items: Item[];
  /** For each own part that differs between the items, the first part that always has the same value. */
  sources: Map<number, number>;
}

export function planCalls(messages: Message<EmailContent>[]): Call[] {
  const ids = new Map<readonly string[], number>();
  const idOf = ({ shared }: Pieces): number | undefined => {
    const identity = shared.length === 0 ? NOTHING_SHARED : shared;
    return ids.get(identity) ?? ids.set(identity, ids.size).get(identity);
  };
  const items = messages.map((message, index) => {
    const { text, html } = message.content;
    return { index, message, parts: html ? text.own.concat(html.own) : text.own };
  });
  const alike = groupBy(items, ({ message: { content } }) => {
    const { text, html, senderName, replyTo } = content;
    return JSON.stringify([idOf(text), html && idOf(html), senderName, replyTo]);
  });
  return [...alike.values()].flatMap(fitLimits);
}

/** Items over a limit are regrouped by their longest part, which then needs no substitution. At worst each goes alone. */
function fitLimits(items: Item[]): Call[] {
  const sources = sourcesOf(items);
  const slots = [...new Set(sources.values())];
  const fitting: Item[] = [];
  const over: Item[] = [];
  for (const item of items) {
    const bytes = slots.reduce((sum, slot) => sum + TAG_BYTES + jsonBytes(item.parts[slot]), 0);
    (slots.length <= MAX_SUBSTITUTIONS && bytes <= MAX_SUBSTITUTION_BYTES ? fitting : over).push(item);
  }
  if (over.length === 0) return [{ items, sources }];
  const { parts } = over[0];
  const longest = slots.reduce((best, slot) => (parts[slot].length > parts[best].length ? slot : best));
  const smaller = [...groupBy(over, (item) => item.parts[longest]).values()];
  return (fitting.length > 0 ? [fitting, ...smaller] : smaller).flatMap(fitLimits);
}

/** SendGrid does not say whether its limit counts escapes, so they are counted. */
function jsonBytes(value: string): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function sourcesOf(items: Item[]): Call['sources'] {
  const sources = new Map<number, number>();
  const distinct: number[] = [];
  items[0].parts.forEach((first, slot) => {
    if (items.every(({ parts }) => parts[slot] === first)) return;
    const twin = distinct.find((other) => items.every(({ parts }) => parts[slot] === parts[other]));
    if (twin === undefined) distinct.push(slot);
    sources.set(slot, twin ?? slot);
  });
  return sources;
}

export function requestBodyOf({ items, sources }: Call, from: Mailbox): string {
  // Random, so that nobody's text can contain a tag.
  const nonce = randomBytes(6).toString('hex');
  const tagOf = (slot: number): string => `-${nonce}x${slot}-`;
  const tags = [...new Set(sources.values())].map((slot) => ({ slot, tag: tagOf(slot) }));
  const { content } = items[0].message;
  const withTags = ({ shared, own }: Pieces, firstSlot: number): string => {
    const tagged = own.map((part, index) => {
      const source = sources.get(firstSlot + index);
      return source === undefined ? part : tagOf(source);
    });
    return joinPieces({ shared, own: tagged });
  };
  const bodies = [
    { type: 'text/plain', value: withTags(content.text, 0) },
    { type: 'text/html', value: content.html ? withTags(content.html, content.text.own.length) : '' },
  ].filter(({ value }) => value !== '');
  const replyTo = replyToOf(content);

  return JSON.stringify({
    from: addressOf(senderOf(from, content)),
    reply_to: replyTo && addressOf(replyTo),
    // SendGrid refuses an empty body.
    content: bodies.length > 0 ? bodies : [{ type: 'text/plain', value: ' ' }],
    personalizations: items.map(({ message, parts }) => {
      const substitutions: Record<string, string> = {};
      for (const { slot, tag } of tags) substitutions[tag] = parts[slot];
      return {
        to: [{ email: message.to }],
        subject: oneLine(message.content.subject),
        headers: unsubscribeHeaders(message.content),
        custom_args: { notification_id: message.notificationId },
        substitutions: tags.length > 0 ? substitutions : undefined,
      };
    }),
  });
}

function addressOf({ name, address }: Mailbox): { email: string; name?: string } {
  return { email: address, name: name || undefined };
}
