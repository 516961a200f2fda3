import type {
  Channel,
  ContentInput,
  Priority,
  StoredTemplateFragment,
  TemplateInput,
  TemplateProblem,
  Variable,
} from '../../generated/graphql';
import { humanize } from '../../lib/format';

/** A template as its form holds it: an empty text stands for an absent field. */
export interface Draft {
  id: string;
  category: string;
  defaultPriority: Priority | '';
  layoutId: string;
  variables: Variable[];
  contents: ContentDraft[];
}

const NO_TEXT = { locale: '', subject: '', body: '', html: '', senderName: '', replyTo: '', link: '', collapseKey: '' };

export type ContentDraft = typeof NO_TEXT & { channel: Channel; data: [key: string, value: string][] };

export const emptyContent = (channel: Channel): ContentDraft => ({ ...NO_TEXT, channel, data: [] });

export const contentLabel = ({ channel, locale }: ContentDraft): string =>
  humanize(channel) + (locale && ` · ${locale}`);

export const STARTER: Draft = {
  id: '',
  category: 'product',
  defaultPriority: '',
  layoutId: '',
  variables: [],
  contents: [
    {
      ...emptyContent('EMAIL'),
      subject: 'Welcome, {{default user.name "friend"}}',
      html: '<h1>Welcome aboard</h1>\n<p>Hello {{default user.name "there"}},</p>\n<p>We are glad to have you with us.</p>',
    },
  ],
};

/** Work on the latest version keeps its name when someone else saves a newer one, and so stays on the screen. */
export function draftName(stored: StoredTemplateFragment | undefined): string {
  if (!stored) return 'template';
  return `template.${stored.version === stored.latestVersion ? 'latest' : stored.version}.${stored.id}`;
}

function filled<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value != null && value !== ''),
  ) as Partial<Fields>;
}

export function draftOf({
  id,
  category,
  defaultPriority,
  layoutId,
  variables,
  contents,
}: StoredTemplateFragment): Draft {
  return {
    ...{ id, category, defaultPriority, variables, layoutId: layoutId ?? '' },
    contents: contents.map(({ data, ...texts }) => ({
      ...emptyContent(texts.channel),
      ...(filled(texts) as Partial<ContentDraft>),
      data: Object.entries((data ?? {}) as Record<string, string>),
    })),
  };
}

function contentInput({ channel, data, ...texts }: ContentDraft): ContentInput {
  return { ...filled(texts), channel, data: data.length > 0 ? Object.fromEntries(data) : undefined };
}

export function inputOf({ id, category, defaultPriority, layoutId, variables, contents }: Draft): TemplateInput {
  return {
    ...{ id: id.trim() || 'draft', category, variables, contents: contents.map(contentInput) },
    defaultPriority: defaultPriority || undefined,
    layoutId: layoutId || undefined,
  };
}

/** The problems at a field or inside it, named from there on: `contents[0].body` within `contents[0]` is `body`. */
export function problemsAt(problems: TemplateProblem[], path: string): TemplateProblem[] {
  return problems
    .filter(({ field }) => field === path || field.startsWith(`${path}.`))
    .map((problem) => ({ ...problem, field: problem.field.slice(path.length + 1) }));
}

export const messagesAt = (problems: TemplateProblem[], path: string): string[] =>
  problemsAt(problems, path).map(({ message }) => message);
