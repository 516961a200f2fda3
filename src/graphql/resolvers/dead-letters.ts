import { Arg, Args, Ctx, Int, Mutation, Query, Resolver, Root, Subscription } from 'type-graphql';
import { discardDeadLetters, replayDeadLetters } from '../../commands/dead-letters';
import { deadLetterGroups } from '../../projections/deliveries/notifications';
import { deliveries } from '../../projections/deliveries/projection';
import { Connection } from '../../projections/paging';
import { Needs } from '../access/guard';
import { Context } from '../context';
import { Costs } from '../execution/cost';
import { deadLettersAdded } from '../live/streams';
import { Notification, NotificationConnection } from '../types/notifications';
import { DeadLetterFilter, DeadLetterGroup } from '../types/operations';
import { LongPage } from '../types/paging';
import { currentNotifications } from './notifications';
import { streamOf } from './stream-of';

@Resolver()
export class DeadLetterResolver {
  @Needs('audit')
  @Query(() => NotificationConnection)
  deadLetters(
    @Ctx() { service }: Context,
    @Arg('filter', () => DeadLetterFilter, { nullable: true }) filter: DeadLetterFilter | null | undefined,
    @Args(() => LongPage) page: LongPage,
  ): Promise<Connection<Notification>> {
    return currentNotifications(service, { ...filter, deadLetters: true }, page);
  }

  @Needs('readHealth')
  @Costs(2000)
  @Query(() => [DeadLetterGroup])
  async deadLetterGroups(
    @Ctx() { service }: Context,
    @Arg('filter', () => DeadLetterFilter, { nullable: true }) filter?: DeadLetterFilter | null,
  ): Promise<DeadLetterGroup[]> {
    await service.caughtUp(deliveries);
    return deadLetterGroups(service, filter ?? {});
  }

  @Needs('administer')
  @Mutation(() => Int, {
    description:
      'Returns how many were queued again. An empty filter is refused; `OUTCOME_UNKNOWN` replays only when `reason` names it.',
  })
  replayDeadLetters(
    @Ctx() { service, caller }: Context,
    @Arg('filter', () => DeadLetterFilter) filter: DeadLetterFilter,
    @Arg('dryRun', () => Boolean, { defaultValue: false }) dryRun: boolean,
  ): Promise<number> {
    return replayDeadLetters(service, filter, dryRun, caller);
  }

  @Needs('administer')
  @Mutation(() => Int, { description: 'Returns how many left the list of dead letters. An empty filter is refused.' })
  discardDeadLetters(
    @Ctx() { service, caller }: Context,
    @Arg('filter', () => DeadLetterFilter) filter: DeadLetterFilter,
  ): Promise<number> {
    return discardDeadLetters(service, filter, caller);
  }

  @Needs('readHealth')
  @Subscription(() => [DeadLetterGroup], {
    description: 'Groups of new dead letters.',
    subscribe: streamOf(deadLettersAdded),
  })
  deadLettersAdded(@Root() groups: DeadLetterGroup[]): DeadLetterGroup[] {
    return groups;
  }
}
