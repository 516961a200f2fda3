import { Content, EmailContent, PushContent } from '../message';
import { Template, TemplateContent } from '../template';
import { Channel } from '../vocabulary';
import { compile, Program, SourceOptions, Step } from './compile';
import { createEmailBodies, Surround } from './email';
import { evaluateToText } from './evaluate';
import { RenderFailure } from './failure';
import { once } from './libraries';
import { RenderRequest, Run, startRun } from './run';
import { checkLink, invalid, isBlank, isOneAddress, oneLine } from './values';
import { secrecyByName } from './variables';

export { MASK } from './evaluate';
export { RenderFailure } from './failure';
export type { RenderFailureReason } from './failure';
export type { RenderRequest, TemplateUser } from './run';

export interface Rendered {
  content: Content;
  /** The locale of the content chosen; absent for the fallback. */
  locale?: string;
}

/** Throws only `RenderFailure`. */
export type Renderer = (request: RenderRequest) => Rendered;

type ContentRenderer = (run: Run) => Content;
type Compiler = (source: string, options?: SourceOptions) => Program;

interface Choice {
  locale?: string;
  renderer: () => ContentRenderer;
}

const FALLBACK = '';

/** Each content is compiled when it is first needed. */
export function createRenderer(template: Template): Renderer {
  const declared = secrecyByName(template);
  const compiler: Compiler = (source, options) => {
    const program = compile(source, { ...options, declared });
    const [problem] = program.problems;
    if (problem) throw new RenderFailure('NO_CONTENT', `Template ${template.id} is not valid: ${problem.message}`);
    return program;
  };
  const layouts = once(() => ({
    htmlLayout: surround(template.layout?.html, true, compiler),
    textLayout: surround(template.layout?.text, false, compiler),
  }));

  function prepare(content: TemplateContent): ContentRenderer {
    if (content.channel === 'EMAIL') return emailRenderer(content, layouts(), compiler);
    if (content.channel === 'PUSH') return pushRenderer(content, compiler);
    const body = stepsOf(content.body, compiler);
    return (run) => ({ channel: 'SMS', body: filled('body', textOf(body, run)) });
  }

  const choices: Record<Channel, Map<string, Choice>> = { EMAIL: new Map(), SMS: new Map(), PUSH: new Map() };
  for (const content of template.contents) {
    const locale = content.locale ?? undefined;
    choices[content.channel].set(locale?.toLowerCase() ?? FALLBACK, { locale, renderer: once(() => prepare(content)) });
  }

  return (request) => {
    const choice = choose(choices[request.channel], request.user.locale);
    if (!choice) {
      throw new RenderFailure(
        'NO_CONTENT',
        `Template ${template.id} has no ${request.channel} content for user.locale.`,
      );
    }
    return { content: choice.renderer()(startRun(request, choice.locale)), locale: choice.locale };
  };
}

function choose(byLocale: Map<string, Choice>, locale: string | undefined): Choice | undefined {
  const fallback = byLocale.get(FALLBACK);
  if (!locale || (fallback && byLocale.size === 1)) return fallback;
  for (
    let tag = locale.toLowerCase().replaceAll('_', '-');
    tag;
    tag = tag.slice(0, Math.max(0, tag.lastIndexOf('-')))
  ) {
    const choice = byLocale.get(tag);
    if (choice) return choice;
  }
  return fallback;
}

function surround(source: string | undefined, isHtml: boolean, compiler: Compiler): Surround | undefined {
  if (!source) return undefined;
  const { steps, contentAt } = compiler(source, { isHtml, isLayout: true });
  return [steps.slice(0, contentAt), steps.slice(contentAt)];
}

function stepsOf(source: string | undefined, compiler: Compiler, isHtml = false): Step[] | undefined {
  return source?.trim() ? compiler(source, { isHtml }).steps : undefined;
}

function textOf(steps: Step[] | undefined, run: Run): string {
  return steps ? evaluateToText(steps, run) : '';
}

function lineOf(steps: Step[] | undefined, run: Run): string | undefined {
  return (steps && oneLine(evaluateToText(steps, run))) || undefined;
}

function filled(field: string, text = ''): string {
  if (isBlank(text)) throw new RenderFailure('NO_CONTENT', `The ${field} came out empty.`);
  return text;
}

function emailRenderer(
  content: TemplateContent,
  layouts: { htmlLayout?: Surround; textLayout?: Surround },
  compiler: Compiler,
): ContentRenderer {
  const [subject, senderName, replyTo, body] = [content.subject, content.senderName, content.replyTo, content.body].map(
    (source) => stepsOf(source, compiler),
  );
  const bodies = createEmailBodies({ ...layouts, body, html: stepsOf(content.html, compiler, true) });

  return (run) => {
    const { text, html } = bodies(run);
    const email: EmailContent = { channel: 'EMAIL', subject: filled('subject', lineOf(subject, run)), text };
    if (html) email.html = html;
    if (senderName) email.senderName = lineOf(senderName, run);
    if (replyTo) email.replyTo = lineOf(replyTo, run);
    // A mask is no address, and a masked copy is never sent.
    if (email.replyTo && !run.request.masked && !isOneAddress(email.replyTo)) {
      throw invalid('replyTo', 'one email address');
    }
    if (run.request.unsubscribe) email.unsubscribeUrl = run.request.unsubscribe.url;
    return email;
  };
}

function pushRenderer(content: TemplateContent, compiler: Compiler): ContentRenderer {
  const [title, body, link, collapseKey] = [content.subject, content.body, content.link, content.collapseKey].map(
    (source) => stepsOf(source, compiler),
  );
  const data = Object.entries(content.data ?? {}).map(([key, source]) => ({ key, steps: compiler(source).steps }));

  return (run) => {
    const push: PushContent = { channel: 'PUSH', body: filled('body', textOf(body, run)) };
    if (title) push.title = lineOf(title, run);
    if (link) push.link = lineOf(link, run);
    if (push.link) checkLink(push.link, 'link');
    if (collapseKey) push.collapseKey = lineOf(collapseKey, run);
    if (data.length > 0) push.data = Object.fromEntries(data.map(({ key, steps }) => [key, textOf(steps, run)]));
    return push;
  };
}
