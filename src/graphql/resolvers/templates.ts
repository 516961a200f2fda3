import { Arg, Args, Ctx, FieldResolver, ID, Int, Mutation, Query, Resolver, Root } from 'type-graphql';
import { saveCategory } from '../../commands/administration';
import { previewTemplate } from '../../commands/preview';
import { sendTest } from '../../commands/send';
import * as commands from '../../commands/templates';
import { listLayouts, listTemplates, StoredTemplate } from '../../projections/catalog/queries';
import { Connection } from '../../projections/paging';
import { Needs } from '../access/guard';
import { forbidden, may, Principal } from '../access/permissions';
import { Context } from '../context';
import { Costs } from '../execution/cost';
import { Category, CategoryInput } from '../types/categories';
import { SendReceipt } from '../types/notifications';
import { LongPage } from '../types/paging';
import { Preview, PreviewInput, TestSendInput } from '../types/previews';
import { Layout, LayoutInput, Template, TemplateConnection, TemplateInput, TemplateProblem } from '../types/templates';

/** A template can print a recipient's whole profile. */
function checkMayRender(principal: Principal, recipientId: string | null | undefined): void {
  if (recipientId != null && !may(principal, 'readRecipients'))
    throw forbidden(principal, 'name input.recipientId; leave it out to use the sample person');
}

@Resolver(() => Template)
export class TemplateResolver {
  @Needs('readTemplates')
  @Query(() => Template, { nullable: true })
  async template(
    @Ctx() { service }: Context,
    @Arg('id', () => ID) id: string,
    @Arg('version', () => Int, { nullable: true }) version?: number | null,
  ): Promise<Template | undefined> {
    return (await service.catalog()).template(id, version ?? undefined);
  }

  @Needs('readTemplates')
  @Query(() => TemplateConnection)
  templates(
    @Ctx() { service }: Context,
    @Arg('includeArchived', () => Boolean, { defaultValue: false }) includeArchived: boolean,
    @Args(() => LongPage) page: LongPage,
  ): Promise<Connection<Template>> {
    return listTemplates(service, includeArchived, page);
  }

  @FieldResolver(() => ID, { nullable: true })
  layoutId(@Root() { layout }: StoredTemplate): string | undefined {
    return layout?.id;
  }

  @FieldResolver(() => Int, { nullable: true })
  layoutVersion(@Root() { layout }: StoredTemplate): number | undefined {
    return layout?.version;
  }

  @Needs('readTemplates')
  @Query(() => [Layout])
  layouts(@Ctx() { service }: Context): Promise<Layout[]> {
    return listLayouts(service);
  }

  @Needs('readTemplates')
  @Costs(2000)
  @Query(() => Preview, { description: 'Renders a stored template or a draft. Secret variables are masked.' })
  previewTemplate(
    @Ctx() { service, principal }: Context,
    @Arg('input', () => PreviewInput) input: PreviewInput,
  ): Promise<Preview> {
    checkMayRender(principal, input.recipientId);
    return previewTemplate(service, input);
  }

  @Needs('readTemplates')
  @Costs(2000)
  @Query(() => [TemplateProblem], { description: 'The problems of a draft; none means that it can be saved.' })
  async checkTemplate(
    @Ctx() { service }: Context,
    @Arg('input', () => TemplateInput) input: TemplateInput,
  ): Promise<TemplateProblem[]> {
    return commands.templateProblems(await commands.draftTemplate(service, input));
  }

  @Needs('readCategories')
  @Query(() => [Category])
  async categories(@Ctx() { service }: Context): Promise<Category[]> {
    return [...(await service.catalog()).categories.values()];
  }

  @Needs('editTemplates')
  @Mutation(() => Template)
  createTemplate(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => TemplateInput) input: TemplateInput,
  ): Promise<Template> {
    return commands.createTemplate(service, input, caller);
  }

  @Needs('editTemplates')
  @Mutation(() => Template, {
    description: 'Adds a version. Accepted sends and running jobs keep the version they began with.',
  })
  reviseTemplate(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => TemplateInput) input: TemplateInput,
  ): Promise<Template> {
    return commands.reviseTemplate(service, input, caller);
  }

  @Needs('editTemplates')
  @Mutation(() => Template)
  archiveTemplate(
    @Ctx() { service, caller }: Context,
    @Arg('id', () => ID) id: string,
    @Arg('archived', () => Boolean, { defaultValue: true }) archived: boolean,
  ): Promise<Template> {
    return commands.archiveTemplate(service, id, archived, caller);
  }

  @Needs('editTemplates')
  @Mutation(() => Layout, { description: 'Templates saved later pin the new version.' })
  saveLayout(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => LayoutInput) input: LayoutInput,
  ): Promise<Layout> {
    return commands.saveLayout(service, input, caller);
  }

  @Needs('editTemplates')
  @Mutation(() => SendReceipt, {
    description: "Sends a stored template to one address, with a recipient's values if one is named.",
  })
  sendTest(
    @Ctx() { service, principal, caller }: Context,
    @Arg('input', () => TestSendInput) input: TestSendInput,
  ): Promise<SendReceipt> {
    checkMayRender(principal, input.recipientId);
    return sendTest(service, input, caller);
  }

  @Needs('administer')
  @Mutation(() => Category)
  saveCategory(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => CategoryInput) input: CategoryInput,
  ): Promise<Category> {
    return saveCategory(service, input, caller);
  }
}
