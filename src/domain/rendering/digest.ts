import { Content, joinPieces } from '../message';
import { Template } from '../template';
import { Channel, JsonObject } from '../vocabulary';
import { measureSms } from './sms';
import { oneLine } from './values';

const HEADLINE = '{{plural count "# new notification" "# new notifications"}}';

export const BUILT_IN_DIGEST: Template = {
  id: 'digest',
  version: 0,
  category: 'product',
  defaultPriority: 'BULK',
  variables: [
    { name: 'count', required: true, secret: false },
    { name: 'groups', required: true, secret: false },
  ],
  contents: [
    {
      channel: 'EMAIL',
      subject: HEADLINE,
      body:
        `${HEADLINE}{{#each groups}}{{#each items}}\n\n{{subject}}\n{{text}}{{/each}}` +
        '{{#if more}}\n\n+{{number more}} {{#if items}}more like this{{else}}more{{/if}}{{/if}}{{/each}}',
      html:
        `<html><body style="font-family:sans-serif"><h2>${HEADLINE}</h2>{{#each groups}}{{#unless @first}}<hr>{{/unless}}` +
        '{{#each items}}<p><strong>{{subject}}</strong><br>{{text}}</p>{{/each}}' +
        '{{#if more}}<p>+{{number more}} more</p>{{/if}}{{/each}}</body></html>',
    },
    {
      channel: 'SMS',
      // Plain digits, since some locales group them with characters outside the GSM alphabet.
      body:
        '{{count}} new {{plural count "notification" "notifications"}}:' +
        '{{#each groups}}{{#each items}}\n- {{text}}{{/each}}{{#if more}}\n+{{more}} more{{/if}}{{/each}}',
    },
    {
      channel: 'PUSH',
      subject: HEADLINE,
      body:
        '{{#each groups}}{{#each items}}{{#unless (and @first @../first)}}\n{{/unless}}' +
        '{{#if subject}}{{subject}}: {{/if}}{{text}}{{/each}}{{#if more}}\n+{{number more}} more{{/if}}{{/each}}',
    },
  ],
};

export interface DigestMember {
  templateId: string;
  content: Content;
}

interface Room {
  items: number;
  itemsPerGroup: number;
  subjectCharacters: number;
  textCharacters: number;
}

const ROOM: Record<Channel, Room> = {
  EMAIL: { items: 30, itemsPerGroup: 5, subjectCharacters: 120, textCharacters: 240 },
  SMS: { items: 3, itemsPerGroup: 3, subjectCharacters: 40, textCharacters: 70 },
  PUSH: { items: 4, itemsPerGroup: 3, subjectCharacters: 40, textCharacters: 100 },
};

/** Two segments hold 134 characters outside the GSM alphabet, against 306 within it. */
const TIGHT_SMS_ROOM: Room = { items: 2, itemsPerGroup: 2, subjectCharacters: 32, textCharacters: 32 };

/** Stands for the most that the built-in SMS adds around its items. */
const SMS_FRAME = ' '.repeat(76);

type Item = { subject: string; text: string };
type Group = { templateId: string | null; count: number; items: Item[]; more: number };

/** Groups come in the order of their first member. Templates that find no room share a last group without items. */
export function digestVariables(channel: Channel, members: DigestMember[]): JsonObject {
  const byTemplate = new Map<string, Content[]>();
  for (const { templateId, content } of members) {
    const contents = byTemplate.get(templateId);
    if (contents) contents.push(content);
    else byTemplate.set(templateId, [content]);
  }
  let groups = toGroups([...byTemplate], ROOM[channel]);
  if (channel === 'SMS') {
    const text = groups.flatMap(({ items }) => items.map((item) => item.text)).join('');
    if (measureSms(SMS_FRAME + text).segments > 2) groups = toGroups([...byTemplate], TIGHT_SMS_ROOM);
  }
  return { count: members.length, groups };
}

function toGroups(templates: [string, Content[]][], room: Room): Group[] {
  const shown = templates.slice(0, room.items);
  const groups: Group[] = shown.map(([templateId, { length }]) => ({
    templateId,
    count: length,
    items: [],
    more: length,
  }));

  // In turns, so that a busy template does not crowd out the others.
  let left = room.items;
  for (let turn = 0; turn < room.itemsPerGroup; turn++) {
    for (const [index, group] of groups.entries()) {
      if (left === 0 || group.more === 0) continue;
      group.items.push(toItem(shown[index][1][turn], room));
      group.more--;
      left--;
    }
  }

  const rest = templates.slice(room.items).reduce((sum, [, contents]) => sum + contents.length, 0);
  return rest === 0 ? groups : [...groups, { templateId: null, count: rest, items: [], more: rest }];
}

function toItem(content: Content, room: Room): Item {
  const subject = content.channel === 'EMAIL' ? content.subject : content.channel === 'PUSH' ? content.title : '';
  const text = content.channel === 'EMAIL' ? joinPieces(content.text) : content.body;
  return { subject: cut(subject ?? '', room.subjectCharacters), text: cut(text, room.textCharacters) };
}

/** Three full stops, since the ellipsis character is outside the GSM alphabet. */
const ELLIPSIS = '...';

function cut(text: string, characters: number): string {
  const line = oneLine(text).replace(/\s+/g, ' ');
  if (line.length <= characters) return line;
  const end = characters - ELLIPSIS.length;
  const wordEnd = line.lastIndexOf(' ', end);
  // Half a link leads nowhere, so it goes whole, however much room that leaves.
  const atWord = wordEnd > end / 2 || (wordEnd > 0 && line.slice(wordEnd, end).includes('://'));
  return line.slice(0, atWord ? wordEnd : end).replace(/[\ud800-\udbff]$/, '') + ELLIPSIS;
}
