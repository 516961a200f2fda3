import { Field, ID, InputType, Int, ObjectType } from 'type-graphql';
import { Instant, Json } from '../../domain/vocabulary';
import { Channel, JobStatus, NotificationStatus, Operator, Priority } from './enums';
import { connectionOf } from './paging';
import { DateTime, JsonScalar } from './scalars';

@InputType()
export class Condition {
  @Field(() => String)
  attribute!: string;

  @Field(() => Operator, { defaultValue: 'EQ' })
  op!: Operator;

  @Field(() => JsonScalar, { nullable: true })
  value?: Json | null;
}

@InputType({ description: 'All must hold.' })
export class ConditionGroup {
  @Field(() => [Condition])
  all!: Condition[];
}

@InputType()
export class CampaignInput {
  @Field(() => ID, {
    description:
      'While its job is unfinished, the same launch returns that job and a different one is refused. Later, a launch starts a new job.',
  })
  campaignId!: string;

  @Field(() => ID)
  templateId!: string;

  @Field(() => [Channel])
  channels!: Channel[];

  @Field(() => Priority, { defaultValue: 'BULK', description: 'CRITICAL is refused.' })
  priority!: Priority;

  @Field(() => [Condition], { description: 'All must hold; `[]` is everyone.' })
  filter!: Condition[];

  @Field(() => JsonScalar, { nullable: true })
  variables?: Json | null;

  @Field(() => Boolean, {
    defaultValue: true,
    description: 'Skip each recipient and channel that an earlier job of this campaign reached or may have reached.',
  })
  dedupe!: boolean;

  @Field(() => DateTime, { nullable: true })
  sendAt?: Instant | null;

  @Field(() => DateTime, { nullable: true })
  expiresAt?: Instant | null;

  @Field(() => String, { nullable: true, description: 'For the quiet hours of recipients with no zone.' })
  fallbackTimeZone?: string | null;

  @Field(() => [ConditionGroup], {
    nullable: true,
    description: 'Besides `filter`, at least one of these groups must hold.',
  })
  anyOf?: ConditionGroup[] | null;

  @Field(() => String, {
    nullable: true,
    description:
      "In place of `sendAt`: `YYYY-MM-DDTHH:mm` in each recipient's zone, else `fallbackTimeZone`, else UTC.",
  })
  localSendAt?: string | null;

  @Field(() => Int, { nullable: true, description: 'Messages a second on each channel.' })
  ratePerSecond?: number | null;

  @Field(() => Int, { nullable: true, description: 'A larger audience is refused, and the job never scans more.' })
  maxRecipients?: number | null;

  @Field(() => Boolean, { defaultValue: true, description: 'Pause when failures or bounces spike.' })
  autoPause!: boolean;
}

@ObjectType({ simpleResolvers: true })
export class AudienceCount {
  @Field(() => Int)
  total!: number;

  @Field(() => Int)
  withoutEmail!: number;

  @Field(() => Int)
  withoutPhone!: number;

  @Field(() => Int)
  withoutDevice!: number;

  @Field(() => Int)
  withoutTimeZone!: number;
}

@ObjectType({ simpleResolvers: true })
class ReasonCount {
  @Field(() => NotificationStatus)
  status!: NotificationStatus;

  @Field(() => String)
  reason!: string;

  @Field(() => Int)
  count!: number;
}

@ObjectType({
  description: [
    '`scanned` counts matching recipients; the rest count notifications. Once a job is final,',
    'scanned x channels = enqueued + skippedDuplicate, and',
    'enqueued = sent + failed + skipped + digested + expired + cancelled.',
    '`delivered` and `bounced` are parts of `sent` and may still grow. `deferred` is how many wait now.',
    'Counts follow current statuses, so replaying dead letters reopens a completed job.',
  ].join('\n'),
  simpleResolvers: true,
})
export class Job {
  @Field(() => ID)
  id!: string;

  @Field(() => ID)
  campaignId!: string;

  @Field(() => JobStatus)
  status!: JobStatus;

  @Field(() => Int)
  estimatedRecipients!: number;

  @Field(() => Int)
  scanned!: number;

  @Field(() => Int)
  enqueued!: number;

  @Field(() => Int)
  skippedDuplicate!: number;

  @Field(() => Int)
  deferred!: number;

  @Field(() => Int)
  sent!: number;

  @Field(() => Int)
  failed!: number;

  @Field(() => Int)
  skipped!: number;

  @Field(() => Int)
  digested!: number;

  @Field(() => Int)
  expired!: number;

  @Field(() => Int)
  cancelled!: number;

  @Field(() => Int)
  delivered!: number;

  @Field(() => Int)
  bounced!: number;

  @Field(() => ID)
  templateId!: string;

  @Field(() => Int)
  templateVersion!: number;

  @Field(() => [Channel])
  channels!: Channel[];

  @Field(() => Priority)
  priority!: Priority;

  @Field(() => Int, { description: 'Waiting for a dispatcher or on the wire.' })
  queued!: number;

  @Field(() => DateTime)
  launchedAt!: Instant;

  @Field(() => String)
  launchedBy!: string;

  @Field(() => DateTime)
  startsAt!: Instant;

  @Field(() => DateTime, { nullable: true, description: 'When its last notification became final.' })
  finishedAt?: Instant | null;

  @Field(() => String, { nullable: true })
  pauseReason?: string | null;

  @Field(() => [ReasonCount])
  reasons!: ReasonCount[];
}

export const JobConnection = connectionOf('JobConnection', Job);
