import { checkTemplate } from '../../src/domain/rendering/check';
import { describeContent } from '../../src/domain/rendering/preview';
import { createRenderer, RenderFailure, RenderRequest, TemplateUser } from '../../src/domain/rendering/render';
import { Template, TemplateContent } from '../../src/domain/template';

export const USER: TemplateUser = { id: 'u1', name: 'Ana', attributes: { plan: 'pro' } };

export const sms = (body: string, locale?: string): TemplateContent => ({ channel: 'SMS', body, locale });
export const email = (fields: Partial<TemplateContent>): TemplateContent => ({
  channel: 'EMAIL',
  subject: 'Hi',
  ...fields,
});

/** Variables are optional, and secret when their name starts with `secret`. */
export function templateOf(
  contents: TemplateContent | TemplateContent[],
  names: string[] = [],
  layout?: Layout,
): Template {
  return {
    id: 'example',
    version: 1,
    category: 'product',
    defaultPriority: 'BULK',
    variables: names.map((name) => ({ name, required: false, secret: name.startsWith('secret') })),
    contents: [contents].flat(),
    layout: layout && { id: 'frame', version: 1, ...layout },
  };
}

type Layout = { html: string; text?: string };
type Options = Partial<Omit<RenderRequest, 'user'>> & { user?: Partial<TemplateUser>; layout?: Layout };

/** Checks, renders and joins, declaring whichever variables are given. */
export function show(contents: TemplateContent | TemplateContent[], variables = {}, options: Options = {}) {
  const template = templateOf(contents, Object.keys(variables), options.layout);
  const problems = checkTemplate(template);
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
  const request = { channel: template.contents[0].channel, variables, ...options, user: { ...USER, ...options.user } };
  return describeContent(createRenderer(template)(request));
}

export const text = (body: string, variables = {}, options: Options = {}) => show(sms(body), variables, options).text;

export function failureOf(render: () => unknown) {
  try {
    render();
  } catch (error) {
    if (error instanceof RenderFailure) return `${error.reason}: ${error.message}`;
    throw error;
  }
  return 'no failure';
}
