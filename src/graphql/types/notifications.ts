import { Field, ID, InputType, Int, ObjectType } from 'type-graphql';
import { Instant, Json } from '../../domain/vocabulary';
import { Channel, NotificationStatus, Priority } from './enums';
import { connectionOf } from './paging';
import { Preview } from './previews';
import { Rejection } from './results';
import { DateTime, JsonScalar } from './scalars';

@InputType()
export class SendInput {
  @Field(() => ID)
  templateId!: string;

  @Field(() => ID)
  recipientId!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => String, {
    nullable: true,
    description:
      'An address for this send alone, such as a number being verified. The recipient need not exist, and joins no audience.',
  })
  to?: string | null;

  @Field(() => Priority, { nullable: true })
  priority?: Priority | null;

  @Field(() => JsonScalar, { nullable: true })
  variables?: Json | null;

  @Field(() => String, { nullable: true, description: 'One notification per key, recipient and channel.' })
  idempotencyKey?: string | null;

  @Field(() => DateTime, { nullable: true })
  sendAt?: Instant | null;

  @Field(() => Int, {
    nullable: true,
    description: 'Wall-clock time from `sendAt` or now; past it the message expires unsent.',
  })
  maxAgeSeconds?: number | null;
}

@ObjectType({ simpleResolvers: true })
export class SendReceipt {
  @Field(() => ID)
  notificationId!: string;

  @Field(() => Boolean)
  duplicate!: boolean;
}

@ObjectType({ simpleResolvers: true })
export class SendResult {
  @Field(() => SendReceipt, { nullable: true })
  receipt?: SendReceipt | null;

  @Field(() => Rejection, { nullable: true })
  rejection?: Rejection | null;
}

@InputType()
export class NotificationFilter {
  @Field(() => ID, { nullable: true })
  recipientId?: string | null;

  @Field(() => ID, { nullable: true })
  jobId?: string | null;

  @Field(() => ID, { nullable: true })
  templateId?: string | null;

  @Field(() => Channel, { nullable: true })
  channel?: Channel | null;

  @Field(() => Priority, { nullable: true })
  priority?: Priority | null;

  @Field(() => NotificationStatus, { nullable: true })
  status?: NotificationStatus | null;

  @Field(() => String, { nullable: true })
  reason?: string | null;

  @Field(() => String, { nullable: true })
  provider?: string | null;

  @Field(() => DateTime, { nullable: true })
  since?: Instant | null;

  @Field(() => DateTime, { nullable: true })
  until?: Instant | null;
}

@ObjectType({
  description: 'A message as it went out, with secret variables and unsubscribe links masked.',
  simpleResolvers: true,
})
export class SentMessage {
  @Field(() => [String])
  to!: string[];

  @Field(() => DateTime)
  at!: Instant;

  @Field(() => Preview)
  content!: Preview;
}

@ObjectType({ simpleResolvers: true })
export class Notification {
  @Field(() => ID)
  id!: string;

  @Field(() => ID)
  recipientId!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => Priority)
  priority!: Priority;

  @Field(() => NotificationStatus)
  status!: NotificationStatus;

  @Field(() => String, { nullable: true, description: 'A stable code for why it was skipped, deferred or failed.' })
  reason?: string | null;

  @Field(() => ID)
  templateId!: string;

  @Field(() => Int)
  templateVersion!: number;

  @Field(() => String, { nullable: true })
  provider?: string | null;

  @Field(() => Int)
  attempts!: number;

  @Field(() => DateTime, { nullable: true })
  dueAt?: Instant | null;

  @Field(() => ID)
  category!: string;

  @Field(() => ID, { nullable: true })
  jobId?: string | null;

  @Field(() => DateTime)
  queuedAt!: Instant;

  @Field(() => DateTime)
  updatedAt!: Instant;
}

export const NotificationConnection = connectionOf('NotificationConnection', Notification);
