import { Refusal } from './refusal';
import { Layout, Template } from './template';

export const templateStream = (id: string): string => `template-${id}`;
export const layoutStream = (id: string): string => `layout-${id}`;

export type TemplateEvent =
  | { type: 'TemplateCreated' | 'TemplateRevised'; template: Template }
  | { type: 'TemplateArchived' | 'TemplateRestored'; templateId: string };

export type LayoutEvent = { type: 'LayoutSaved'; layout: Layout };

export interface TemplateHead {
  template: Template;
  archived: boolean;
}

export function evolveTemplate(head: TemplateHead | undefined, event: TemplateEvent): TemplateHead | undefined {
  if ('template' in event) return { template: event.template, archived: head?.archived ?? false };
  return head && { ...head, archived: event.type === 'TemplateArchived' };
}

export function unknownTemplate(id: string, field: string): Refusal {
  return new Refusal('UNKNOWN_TEMPLATE', `${field} "${id}" names no template.`);
}

function sameAs<Versioned extends { version: number }>(stored: Versioned, draft: Versioned): boolean {
  return JSON.stringify({ ...draft, version: stored.version }) === JSON.stringify(stored);
}

export function createTemplate(head: TemplateHead | undefined, draft: Template): TemplateEvent[] {
  if (!head) return [{ type: 'TemplateCreated', template: { ...draft, version: 1 } }];
  if (sameAs(head.template, draft)) return [];
  throw new Refusal('TEMPLATE_EXISTS', `input.id "${draft.id}" is taken; reviseTemplate adds a version.`);
}

export function reviseTemplate(head: TemplateHead | undefined, draft: Template): TemplateEvent[] {
  if (!head) throw unknownTemplate(draft.id, 'input.id');
  if (sameAs(head.template, draft)) return [];
  return [{ type: 'TemplateRevised', template: { ...draft, version: head.template.version + 1 } }];
}

export function archiveTemplate(head: TemplateHead | undefined, id: string, archived: boolean): TemplateEvent[] {
  if (!head) throw unknownTemplate(id, 'id');
  return head.archived === archived
    ? []
    : [{ type: archived ? 'TemplateArchived' : 'TemplateRestored', templateId: id }];
}

export function saveLayout(stored: Layout | undefined, draft: Layout): LayoutEvent[] {
  if (stored && sameAs(stored, draft)) return [];
  return [{ type: 'LayoutSaved', layout: { ...draft, version: (stored?.version ?? 0) + 1 } }];
}
