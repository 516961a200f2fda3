import { LIMITS } from '../limits';
import { Layout, Template, TemplateContent } from '../template';
import { Channel } from '../vocabulary';
import { compile, SourceOptions } from './compile';
import { isLocale } from './formats';
import { isBlank, isOneAddress } from './values';
import { isPlainObject, secrecyByName, VARIABLE_NAME_CHARACTERS } from './variables';

export interface TemplateProblem {
  /** Such as `contents[0].body`. */
  field: string;
  line?: number;
  message: string;
}

type Declared = SourceOptions['declared'];

const TEXT_FIELDS = ['subject', 'body', 'html', 'senderName', 'replyTo', 'link', 'collapseKey'] as const;

const FIELDS_BY_CHANNEL: Record<Channel, string[]> = {
  EMAIL: ['subject', 'body', 'html', 'senderName', 'replyTo'],
  SMS: ['body'],
  PUSH: ['subject', 'body', 'link', 'data', 'collapseKey'],
};

const VARIABLE_NAME = new RegExp(`^[A-Za-z_]\\w{0,${VARIABLE_NAME_CHARACTERS - 1}}$`);
const RESERVED_NAMES = new Set([
  ...['user', 'unsubscribeUrl', 'postalAddress'],
  ...['this', 'else', 'true', 'false', 'null', 'undefined'],
  ...['__proto__', 'constructor', 'prototype'],
]);

/** Taken by FCM, by APNs, or by what Tidings itself puts beside the data. */
const RESERVED_DATA_KEY =
  /^(google|gcm|(from|notification|message_type|collapse_key|aps|link|notificationId|__proto__)$)/;
/** The most that APNs takes. */
const COLLAPSE_KEY_BYTES = 64;
const MOST_PROBLEMS = 100;

/** No problems means that the template can be saved. */
export function checkTemplate(template: Template): TemplateProblem[] {
  const { contents, variables, layout } = template;
  const tooLarge = sizeProblems('contents', contents);
  if (tooLarge.length > 0) return tooLarge;
  if (variables.length > LIMITS.listItems) {
    return [{ field: 'variables', message: `A template can declare at most ${LIMITS.listItems} variables.` }];
  }

  const declared = secrecyByName(template);
  const problems = variableProblems(template);
  if (contents.length === 0) problems.push({ field: 'contents', message: 'A template needs at least one content.' });

  const seen = new Set<string>();
  for (const [index, content] of contents.entries()) {
    if (problems.length >= MOST_PROBLEMS) break;
    const at = `contents[${index}]`;
    const { channel, locale } = content;
    if (locale != null && !isLocale(locale)) {
      problems.push({ field: `${at}.locale`, message: 'Must be a language tag such as pt or pt-BR.' });
    }
    const key = `${channel} content for ${locale?.toLowerCase() ?? 'the fallback'}`;
    if (seen.has(key)) problems.push({ field: `${at}.locale`, message: `There is already ${key}.` });
    seen.add(key);
    problems.push(...contentProblems(content, at, declared).slice(0, MOST_PROBLEMS));
  }
  if (layout && contents.some(({ channel }) => channel === 'EMAIL')) {
    problems.push(...layoutProblems(layout, 'layout.', declared));
  }
  return problems.slice(0, MOST_PROBLEMS);
}

/** A layout's variables are checked against each template that uses it. */
export function checkLayout(layout: Layout): TemplateProblem[] {
  const tooLarge = sizeProblems('html', [{ html: layout.html, text: layout.text }]);
  return tooLarge.length > 0 ? tooLarge : layoutProblems(layout, '', undefined);
}

function sizeProblems(field: string, holders: object[]): TemplateProblem[] {
  const texts = holders
    .flatMap((holder) => Object.values(holder))
    .flatMap((value) => (isPlainObject(value) ? Object.entries(value).flat() : [value]));
  const bytes = texts.reduce<number>((sum, text) => sum + (typeof text === 'string' ? Buffer.byteLength(text) : 0), 0);
  return bytes > LIMITS.templateBytes ? [{ field, message: `Is larger than ${LIMITS.templateBytes} bytes.` }] : [];
}

function sourceProblems(field: string, source: string | undefined, options: SourceOptions): TemplateProblem[] {
  return source == null ? [] : compile(source, options).problems.map((problem) => ({ field, ...problem }));
}

function layoutProblems({ html, text }: Layout, prefix: string, declared: Declared): TemplateProblem[] {
  return [
    ...sourceProblems(`${prefix}html`, html, { declared, isLayout: true, isHtml: true }),
    ...sourceProblems(`${prefix}text`, text, { declared, isLayout: true }),
  ];
}

function variableProblems({ variables }: Template): TemplateProblem[] {
  return variables.flatMap(({ name }, index) => {
    const field = `variables[${index}].name`;
    if (!VARIABLE_NAME.test(name)) {
      const message = `Must be up to ${VARIABLE_NAME_CHARACTERS} letters, digits and _, not starting with a digit.`;
      return [{ field, message }];
    }
    if (RESERVED_NAMES.has(name)) return [{ field, message: `The name ${name} is reserved.` }];
    const isRepeat = variables.findIndex((other) => other.name === name) < index;
    return isRepeat ? [{ field, message: `The variable ${name} is declared twice.` }] : [];
  });
}

function contentProblems(content: TemplateContent, at: string, declared: Declared): TemplateProblem[] {
  const { channel, replyTo, collapseKey } = content;
  const problems: TemplateProblem[] = [];
  const add = (field: string, message: string): number => problems.push({ field: `${at}.${field}`, message });

  for (const field of [...TEXT_FIELDS, 'data'] as const) {
    if (content[field] == null) continue;
    if (!FIELDS_BY_CHANNEL[channel].includes(field)) add(field, `${channel} content has no ${field}.`);
    else if (field === 'data') problems.push(...dataProblems(content.data, `${at}.data`, declared));
    else problems.push(...sourceProblems(`${at}.${field}`, content[field], { declared, isHtml: field === 'html' }));
  }

  if (channel === 'EMAIL') {
    if (isBlank(content.subject)) add('subject', 'An email needs a subject.');
    if (isBlank(content.body) && isBlank(content.html)) add('body', 'An email needs a body, html or both.');
    if (isFixed(replyTo) && !isOneAddress(replyTo.trim())) add('replyTo', 'Must be one email address, without a name.');
  } else if (isBlank(content.body)) add('body', `${channel} content needs a body.`);
  if (channel === 'PUSH' && isFixed(collapseKey) && Buffer.byteLength(collapseKey) > COLLAPSE_KEY_BYTES) {
    add('collapseKey', `Must be at most ${COLLAPSE_KEY_BYTES} bytes.`);
  }
  return problems;
}

function isFixed(source: string | undefined): source is string {
  return !isBlank(source) && !source?.includes('{{');
}

function dataProblems(data: unknown, at: string, declared: Declared): TemplateProblem[] {
  if (!isPlainObject(data)) return [{ field: at, message: 'Must be an object of strings.' }];
  const entries = Object.entries(data);
  if (entries.length > LIMITS.listItems) return [{ field: at, message: `Has more than ${LIMITS.listItems} keys.` }];
  return entries.flatMap(([key, source]) => {
    const field = `${at}.${key}`;
    if (key === '') return [{ field: at, message: 'A key is empty.' }];
    if (RESERVED_DATA_KEY.test(key)) return [{ field, message: `The key ${key} is reserved.` }];
    if (typeof source !== 'string') return [{ field, message: 'Must be a string.' }];
    return sourceProblems(field, source, { declared });
  });
}
