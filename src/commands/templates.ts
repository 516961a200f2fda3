import { categoryNamed } from '../domain/category';
import { checkId } from '../domain/checks';
import { Refusal } from '../domain/refusal';
import { checkLayout, checkTemplate, TemplateProblem } from '../domain/rendering/check';
import { BUILT_IN_DIGEST } from '../domain/rendering/digest';
import { Layout, Template, TemplateContent, VariableDeclaration } from '../domain/template';
import * as versions from '../domain/template-versions';
import { Priority } from '../domain/vocabulary';
import { catalog } from '../projections/catalog/projection';
import { listLayouts, StoredTemplate, templatesWithLayout } from '../projections/catalog/queries';
import { Catalog } from '../projections/catalog/snapshot';
import { Service } from '../projections/service';
import { Caller, checkRemit } from './caller';
import { execute, fold, shown } from './execute';

type Nullable<Fields> = { [Name in keyof Fields]: undefined extends Fields[Name] ? Fields[Name] | null : Fields[Name] };

export interface TemplateInput {
  id: string;
  category: string;
  defaultPriority?: Priority | null;
  layoutId?: string | null;
  variables: VariableDeclaration[];
  contents: Nullable<TemplateContent>[];
}

function withoutNulls<Fields extends object>(fields: Nullable<Fields>): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null)) as Fields;
}

/** The template that `input` describes, unchecked and without its version. */
export async function draftTemplate(service: Service, input: TemplateInput): Promise<Template> {
  const category = categoryNamed((await service.catalog()).categories, input.category, 'input.category');
  const [layout] = input.layoutId == null ? [] : await listLayouts(service, input.layoutId);
  if (input.layoutId != null && !layout)
    throw new Refusal('UNKNOWN_LAYOUT', `input.layoutId "${input.layoutId}" names no layout.`);
  return {
    id: input.id,
    version: 0,
    category: category.id,
    defaultPriority: input.defaultPriority ?? category.priority,
    variables: input.variables.map(({ name, required, secret }) => ({ name, required, secret })),
    contents: input.contents.map((content) => withoutNulls<TemplateContent>(content)),
    layout,
  };
}

export function templateProblems(template: Template): TemplateProblem[] {
  const problems = checkTemplate(template);
  const declared = template.variables.map(({ name }) => name);
  const supplied = BUILT_IN_DIGEST.variables.map(({ name }) => name);
  if (template.id === BUILT_IN_DIGEST.id && declared.some((name) => !supplied.includes(name))) {
    problems.push({ field: 'variables', message: `The digest template is given only ${supplied.join(' and ')}.` });
  }
  return problems;
}

export function refuseProblems(problems: TemplateProblem[]): void {
  if (problems.length === 0) return;
  const describe = ({ field, line, message }: TemplateProblem): string =>
    `input.${field}${line ? `, line ${line}` : ''}: ${message}`;
  const [{ field, line }] = problems;
  throw new Refusal('INVALID_TEMPLATE', problems.slice(0, 10).map(describe).join('\n'), {
    field,
    ...(line && { line }),
  });
}

async function changeTemplate(
  service: Service,
  id: string,
  caller: Caller,
  decide: (head: versions.TemplateHead | undefined) => versions.TemplateEvent[],
  draft?: Template,
): Promise<StoredTemplate> {
  const { categories } = await service.catalog();
  if (caller.marketingOnly && id === BUILT_IN_DIGEST.id)
    throw new Refusal('FORBIDDEN', 'This role may not change the digest template, which every category uses.');
  let version: number | undefined;
  const position = await execute<versions.TemplateEvent>(service, {
    stream: versions.templateStream(checkId(id, 'id')),
    actor: caller.actor,
    decide(past) {
      const head = fold(past, versions.evolveTemplate, undefined);
      for (const template of [head?.template, draft])
        if (template) checkRemit(caller, categoryNamed(categories, template.category, 'category'));
      const events = decide(head);
      version = events.reduce(versions.evolveTemplate, head)?.template.version;
      return events;
    },
  });
  await shown(service, catalog, position);
  return (await (await service.catalog()).template(id, version)) as StoredTemplate;
}

async function saveTemplate(
  service: Service,
  input: TemplateInput,
  caller: Caller,
  decide: typeof versions.createTemplate,
): Promise<StoredTemplate> {
  const draft = await draftTemplate(service, input);
  refuseProblems(templateProblems(draft));
  return changeTemplate(service, input.id, caller, (head) => decide(head, draft), draft);
}

export function createTemplate(service: Service, input: TemplateInput, caller: Caller): Promise<StoredTemplate> {
  return saveTemplate(service, input, caller, versions.createTemplate);
}

export function reviseTemplate(service: Service, input: TemplateInput, caller: Caller): Promise<StoredTemplate> {
  return saveTemplate(service, input, caller, versions.reviseTemplate);
}

export function archiveTemplate(
  service: Service,
  id: string,
  archived: boolean,
  caller: Caller,
): Promise<StoredTemplate> {
  return changeTemplate(service, id, caller, (head) => versions.archiveTemplate(head, id, archived));
}

/** A template takes up the newest layout when it is next revised, so whoever changes the one changes the other. */
async function checkLayoutIsMarketing(service: Service, layoutId: string): Promise<void> {
  const [{ categories }, users] = await Promise.all([service.catalog(), templatesWithLayout(service, layoutId)]);
  const essential = users.find(
    ({ id, category }) => id === BUILT_IN_DIGEST.id || !categories.get(category)?.allowsOptOut,
  );
  if (essential)
    throw new Refusal('FORBIDDEN', `This role may not change a layout that template "${essential.id}" uses.`);
}

export async function saveLayout(
  service: Service,
  input: Nullable<Omit<Layout, 'version'>>,
  { actor, marketingOnly }: Caller,
): Promise<Layout> {
  const draft = { id: checkId(input.id, 'input.id'), version: 0, html: input.html, text: input.text ?? undefined };
  if (marketingOnly) await checkLayoutIsMarketing(service, draft.id);
  refuseProblems(checkLayout(draft));
  const position = await execute<versions.LayoutEvent>(service, {
    stream: versions.layoutStream(draft.id),
    actor,
    decide: (past) => versions.saveLayout(past[past.length - 1]?.event.layout, draft),
  });
  await shown(service, catalog, position);
  return (await listLayouts(service, draft.id))[0];
}

/** The latest version, for a new send or job. */
export async function usableTemplate(snapshot: Catalog, id: string): Promise<StoredTemplate> {
  const template = await snapshot.template(id);
  if (!template) throw versions.unknownTemplate(id, 'templateId');
  if (template.archived) throw new Refusal('TEMPLATE_ARCHIVED', `templateId "${id}" names an archived template.`);
  return template;
}
