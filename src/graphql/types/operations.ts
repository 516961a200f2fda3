import { Field, Float, ID, InputType, Int, ObjectType } from 'type-graphql';
import { Instant } from '../../domain/vocabulary';
import { BreakerState, Channel, Priority } from './enums';
import { DateTime } from './scalars';

@InputType()
export class DeadLetterFilter {
  @Field(() => [ID], { nullable: true })
  ids?: string[] | null;

  @Field(() => ID, { nullable: true })
  jobId?: string | null;

  @Field(() => Channel, { nullable: true })
  channel?: Channel | null;

  @Field(() => String, { nullable: true })
  reason?: string | null;
}

@ObjectType({ simpleResolvers: true })
export class DeadLetterGroup {
  @Field(() => String)
  reason!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => Int)
  count!: number;

  @Field(() => DateTime)
  latestAt!: Instant;
}

@ObjectType({ simpleResolvers: true })
export class Provider {
  @Field(() => String)
  name!: string;

  @Field(() => String)
  type!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => Boolean)
  enabled!: boolean;

  @Field(() => BreakerState, { description: 'The worst among the dispatching processes.' })
  breaker!: BreakerState;

  @Field(() => Float, { description: 'Of recent calls, from 0 to 1.' })
  errorRate!: number;

  @Field(() => String, { nullable: true, description: "A code, never the provider's text." })
  lastError?: string | null;

  @Field(() => DateTime, { nullable: true })
  lastErrorAt?: Instant | null;
}

@ObjectType({ simpleResolvers: true })
export class Lane {
  @Field(() => String)
  name!: string;

  @Field(() => Priority)
  priority!: Priority;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => Boolean)
  paused!: boolean;

  @Field(() => Int, { description: 'Notifications waiting for a dispatcher or on the wire.' })
  depth!: number;

  @Field(() => Int)
  deferred!: number;

  @Field(() => Float, { nullable: true })
  oldestAgeSeconds?: number | null;
}

@ObjectType({ description: 'Notifications by current status.', simpleResolvers: true })
export class Totals {
  @Field(() => DateTime)
  at!: Instant;

  @Field(() => Int)
  queued!: number;

  @Field(() => Int)
  deferred!: number;

  @Field(() => Float)
  sent!: number;

  @Field(() => Float)
  delivered!: number;

  @Field(() => Float)
  bounced!: number;

  @Field(() => Float)
  failed!: number;

  @Field(() => Float)
  skipped!: number;

  @Field(() => Int)
  deadLetters!: number;
}
