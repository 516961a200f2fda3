import { Arg, Ctx, Mutation, Query, Resolver, Root, Subscription } from 'type-graphql';
import { setLanesPaused, setProviderEnabled } from '../../commands/administration';
import { Lane as LaneKey, LANES } from '../../domain/vocabulary';
import { readLanes, readTotals } from '../../projections/deliveries/totals';
import { listProviders } from '../../projections/provider-health';
import { Needs } from '../access/guard';
import { Context } from '../context';
import { totalsChanges } from '../live/streams';
import { Channel, Priority } from '../types/enums';
import { Lane, Provider, Totals } from '../types/operations';
import { streamOf } from './stream-of';

@Resolver()
export class OperationsResolver {
  @Needs('readHealth')
  @Query(() => [Provider])
  providers(@Ctx() { service }: Context): Promise<Provider[]> {
    return listProviders(service);
  }

  @Needs('readHealth')
  @Query(() => [Lane])
  lanes(@Ctx() { service }: Context): Promise<Lane[]> {
    return readLanes(service);
  }

  @Needs('readHealth')
  @Query(() => Totals)
  totals(@Ctx() { service }: Context): Promise<Totals> {
    return readTotals(service);
  }

  @Needs('administer')
  @Mutation(() => Provider)
  async setProviderEnabled(
    @Ctx() { service, caller }: Context,
    @Arg('name', () => String) name: string,
    @Arg('enabled', () => Boolean) enabled: boolean,
    @Arg('reason', () => String, { nullable: true }) reason?: string | null,
  ): Promise<Provider | undefined> {
    await setProviderEnabled(service, name, enabled, reason, caller);
    return (await listProviders(service)).find((provider) => provider.name === name);
  }

  @Needs('administer')
  @Mutation(() => [Lane], {
    description:
      'An emergency stop. No priority means all priorities, no channel all channels. Returns the lanes named.',
  })
  async setLanesPaused(
    @Ctx() { service, caller }: Context,
    @Arg('priority', () => Priority, { nullable: true }) priority: Priority | null | undefined,
    @Arg('channel', () => Channel, { nullable: true }) channel: Channel | null | undefined,
    @Arg('paused', () => Boolean) paused: boolean,
    @Arg('reason', () => String, { nullable: true }) reason?: string | null,
  ): Promise<Lane[]> {
    const isNamed = (lane: LaneKey): boolean =>
      (priority ?? lane.priority) === lane.priority && (channel ?? lane.channel) === lane.channel;
    await setLanesPaused(service, LANES.filter(isNamed), paused, reason, caller);
    return (await readLanes(service)).filter(isNamed);
  }

  @Needs('readHealth')
  @Subscription(() => Totals, {
    name: 'totals',
    description: 'The current totals first, then changes, at most twice a second.',
    subscribe: streamOf(totalsChanges),
  })
  totalsChanges(@Root() totals: Totals): Totals {
    return totals;
  }
}
