import { Field, Float, ID, Int, ObjectType } from 'type-graphql';
import { Instant, Json } from '../../domain/vocabulary';
import { connectionOf } from './paging';
import { DateTime, JsonScalar } from './scalars';

@ObjectType({ simpleResolvers: true })
export class HistoryEntry {
  @Field(() => String, {
    description: '`Queued`, `Attempted`, `Sent`, `Failed`, `Bounced`, `Skipped`, `PreferenceChanged` and so on.',
  })
  type!: string;

  @Field(() => DateTime)
  at!: Instant;

  @Field(() => String)
  actor!: string;

  @Field(() => ID, { nullable: true })
  notificationId?: string | null;

  @Field(() => JsonScalar)
  details!: Json;
}

export const HistoryConnection = connectionOf('HistoryConnection', HistoryEntry);

@ObjectType({ simpleResolvers: true })
export class HistoryVerification {
  @Field(() => Boolean)
  agrees!: boolean;

  @Field(() => Float)
  eventsScanned!: number;

  @Field(() => Int)
  indexedEntries!: number;

  @Field(() => Int)
  scannedEntries!: number;
}
