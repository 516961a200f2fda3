import { Arg, Args, Ctx, ID, Mutation, Query, Resolver, Root, Subscription } from 'type-graphql';
import { cancelJob, launchCampaign, pauseJob, resumeJob } from '../../commands/campaigns';
import { checkAudience } from '../../domain/filter';
import { findJobs, listJobs } from '../../projections/deliveries/jobs';
import { Connection } from '../../projections/paging';
import { countAudience } from '../../projections/recipients/audience';
import { Needs } from '../access/guard';
import { Context } from '../context';
import { Costs } from '../execution/cost';
import { jobProgress } from '../live/streams';
import { AudienceCount, CampaignInput, Condition, ConditionGroup, Job, JobConnection } from '../types/campaigns';
import { Page } from '../types/paging';
import { streamOf } from './stream-of';

@Resolver()
export class CampaignResolver {
  @Needs('readJobs')
  @Query(() => Job, { nullable: true })
  async job(@Ctx() { service }: Context, @Arg('id', () => ID) id: string): Promise<Job | undefined> {
    return (await findJobs(service, [id]))[0];
  }

  @Needs('readJobs')
  @Query(() => JobConnection, { description: 'Newest first.' })
  jobs(
    @Ctx() { service }: Context,
    @Arg('campaignId', () => ID, { nullable: true }) campaignId: string | null | undefined,
    @Args(() => Page) page: Page,
  ): Promise<Connection<Job>> {
    return listJobs(service, campaignId, page);
  }

  @Needs('countAudiences')
  @Costs(5000)
  @Query(() => AudienceCount)
  audienceCount(
    @Ctx() { service }: Context,
    @Arg('filter', () => [Condition]) filter: Condition[],
    @Arg('anyOf', () => [ConditionGroup], { nullable: true }) anyOf?: ConditionGroup[] | null,
  ): Promise<AudienceCount> {
    return countAudience(service, checkAudience({ filter, anyOf }));
  }

  @Needs('runCampaigns')
  @Costs(5000)
  @Mutation(() => Job)
  launchCampaign(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => CampaignInput) input: CampaignInput,
  ): Promise<Job> {
    return launchCampaign(service, input, caller);
  }

  @Needs('runCampaigns')
  @Mutation(() => Job)
  pauseJob(@Ctx() { service, caller }: Context, @Arg('id', () => ID) id: string): Promise<Job> {
    return pauseJob(service, id, caller);
  }

  @Needs('runCampaigns')
  @Mutation(() => Job)
  resumeJob(@Ctx() { service, caller }: Context, @Arg('id', () => ID) id: string): Promise<Job> {
    return resumeJob(service, id, caller);
  }

  @Needs('runCampaigns')
  @Mutation(() => Job)
  cancelJob(@Ctx() { service, caller }: Context, @Arg('id', () => ID) id: string): Promise<Job> {
    return cancelJob(service, id, caller);
  }

  @Needs('readJobs')
  @Subscription(() => Job, {
    description: 'The current state first, then changes; ends after the final state.',
    subscribe: streamOf((service, { id }) => jobProgress(service, id)),
  })
  jobProgress(@Root() job: Job, @Arg('id', () => ID) _id: string): Job {
    return job;
  }
}
