import { categoryNamed } from '../domain/category';
import { checkLocale } from '../domain/checks';
import { Refusal } from '../domain/refusal';
import { describeContent, SAMPLE_USER } from '../domain/rendering/preview';
import { createRenderer, TemplateUser } from '../domain/rendering/render';
import { checkVariables } from '../domain/rendering/variables';
import { Template } from '../domain/template';
import { unknownTemplate } from '../domain/template-versions';
import { Channel } from '../domain/vocabulary';
import { footerFor, maskedUnsubscribe, renderFailureOf } from '../projections/drafts';
import { findRecipients } from '../projections/recipients/queries';
import { Service } from '../projections/service';
import { unknownRecipient } from './recipients';
import { draftTemplate, refuseProblems, TemplateInput, templateProblems } from './templates';

export interface PreviewInput {
  templateId?: string | null;
  version?: number | null;
  draft?: TemplateInput | null;
  channel: Channel;
  recipientId?: string | null;
  locale?: string | null;
  variables?: unknown;
}

async function templateOf(service: Service, { templateId, version, draft }: PreviewInput): Promise<Template> {
  if (draft && templateId == null) {
    const template = await draftTemplate(service, draft);
    refuseProblems(templateProblems(template));
    return template;
  }
  if (draft || templateId == null) throw new Refusal('INVALID_INPUT', 'input needs either templateId or draft.');
  const stored = await (await service.catalog()).template(templateId, version ?? undefined);
  if (!stored) throw unknownTemplate(templateId, 'input.templateId');
  return stored;
}

async function userOf(service: Service, recipientId: string | null | undefined): Promise<TemplateUser> {
  if (recipientId == null) return SAMPLE_USER;
  const recipient = (await findRecipients(service, [recipientId])).get(recipientId);
  if (!recipient?.listed) throw unknownRecipient(recipientId);
  const { id, name, email, phone, locale, timeZone, attributes } = recipient;
  return { id, name, email, phone, locale, timeZone, attributes };
}

export async function previewTemplate(
  service: Service,
  input: PreviewInput,
): Promise<ReturnType<typeof describeContent>> {
  const { channel } = input;
  const [template, person, { categories }] = await Promise.all([
    templateOf(service, input),
    userOf(service, input.recipientId),
    service.catalog(),
  ]);
  const user = input.locale == null ? person : { ...person, locale: checkLocale(input.locale, 'input.locale') };
  const footer = footerFor(
    { ...service.setup, providers: [] },
    channel,
    categoryNamed(categories, template.category, 'category'),
  );
  const variables = checkVariables(template, input.variables);
  try {
    const unsubscribe = footer ? maskedUnsubscribe(footer) : undefined;
    return describeContent(createRenderer(template)({ channel, user, variables, unsubscribe, masked: true }));
  } catch (error) {
    const { message, reason } = renderFailureOf(error);
    throw new Refusal('RENDER_FAILED', message, { reason });
  }
}
