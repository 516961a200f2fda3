import { Arg, Args, Ctx, ID, Mutation, Query, Resolver } from 'type-graphql';
import { addSuppressions, liftSuppression, suppressionId } from '../../commands/suppressions';
import { Connection } from '../../projections/paging';
import { listSuppressions } from '../../projections/suppressions';
import { Needs } from '../access/guard';
import { Context } from '../context';
import { RejectsItemsAlone } from '../execution/arguments';
import { Costs } from '../execution/cost';
import { Channel } from '../types/enums';
import { Page } from '../types/paging';
import { UpsertResult } from '../types/results';
import { Suppression, SuppressionConnection, SuppressionInput } from '../types/suppressions';
import { suppressionOf } from './loaders';

@Resolver()
export class SuppressionResolver {
  @Needs('readRecipients')
  @Query(() => Suppression, { nullable: true })
  suppression(
    @Ctx() { service }: Context,
    @Arg('channel', () => Channel) channel: Channel,
    @Arg('address', () => String) address: string,
  ): Promise<Suppression | undefined> {
    return suppressionOf(service, suppressionId(service, channel, address));
  }

  @Needs('readRecipients')
  @Query(() => SuppressionConnection)
  suppressions(
    @Ctx() { service }: Context,
    @Arg('channel', () => Channel, { nullable: true }) channel: Channel | null | undefined,
    @Args(() => Page) page: Page,
  ): Promise<Connection<Suppression>> {
    return listSuppressions(service, channel, page);
  }

  @Needs('manageRecipients')
  @RejectsItemsAlone()
  @Costs(5000)
  @Mutation(() => UpsertResult, { description: 'Up to 1,000.' })
  addSuppressions(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => [SuppressionInput]) input: SuppressionInput[],
  ): Promise<UpsertResult> {
    return addSuppressions(service, input, caller);
  }

  @Needs('administer')
  @Mutation(() => Boolean, {
    description: 'Name the address, or the id of a listed suppression. False when there was none.',
  })
  liftSuppression(
    @Ctx() { service, caller }: Context,
    @Arg('id', () => ID, { nullable: true }) id?: string | null,
    @Arg('channel', () => Channel, { nullable: true }) channel?: Channel | null,
    @Arg('address', () => String, { nullable: true }) address?: string | null,
    @Arg('note', () => String, { nullable: true }) note?: string | null,
  ): Promise<boolean> {
    return liftSuppression(service, { id, channel, address, note }, caller);
  }
}
