import { Channel, Priority } from './vocabulary';

export interface VariableDeclaration {
  name: string;
  required: boolean;
  secret: boolean;
}

/** Handlebars sources for one channel and locale. */
export interface TemplateContent {
  channel: Channel;
  /** Absent: the fallback for every locale. */
  locale?: string;
  subject?: string;
  body?: string;
  html?: string;
  senderName?: string;
  replyTo?: string;
  link?: string;
  data?: Record<string, string>;
  collapseKey?: string;
}

/** A frame around email. Each source places `{{content}}` once. */
export interface Layout {
  id: string;
  version: number;
  html: string;
  text?: string;
}

/** One immutable version of a template. */
export interface Template {
  id: string;
  version: number;
  category: string;
  defaultPriority: Priority;
  variables: VariableDeclaration[];
  contents: TemplateContent[];
  /** A copy, so that a later change to the layout leaves this version as it is. */
  layout?: Layout;
}
