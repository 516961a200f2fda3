import { Field, ID, InputType, ObjectType } from 'type-graphql';
import { Instant, Json } from '../../domain/vocabulary';
import { Needs, ownRecord } from '../access/guard';
import { OptOutInput } from './consent';
import { Platform } from './enums';
import { connectionOf } from './paging';
import { DateTime, JsonScalar } from './scalars';

@InputType()
export class RecipientInput {
  @Field(() => ID)
  id!: string;

  @Field(() => String, { nullable: true })
  name?: string | null;

  @Field(() => String, { nullable: true })
  email?: string | null;

  @Field(() => String, { nullable: true })
  phone?: string | null;

  @Field(() => String, { nullable: true })
  locale?: string | null;

  @Field(() => String, { nullable: true })
  timeZone?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  attributes?: Json | null;

  @Field(() => [OptOutInput], {
    nullable: true,
    description: 'Stored with the profile in one step, so a migrated recipient is never briefly sendable.',
  })
  optOuts?: OptOutInput[] | null;
}

@ObjectType({ simpleResolvers: true })
export class Device {
  @Field(() => Platform)
  platform!: Platform;

  @Field(() => String)
  token!: string;

  @Field(() => DateTime)
  registeredAt!: Instant;
}

@ObjectType({ simpleResolvers: true })
export class Recipient {
  @Needs('readRecipients', ownRecord)
  @Field(() => ID)
  id!: string;

  @Field(() => String, { nullable: true })
  name?: string | null;

  @Field(() => String, { nullable: true })
  email?: string | null;

  @Field(() => String, { nullable: true })
  phone?: string | null;

  @Needs('readRecipients', ownRecord)
  @Field(() => String, { nullable: true })
  timeZone?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  attributes?: Json | null;

  @Needs('readRecipients', ownRecord)
  @Field(() => String, { nullable: true })
  locale?: string | null;
}

export const RecipientConnection = connectionOf('RecipientConnection', Recipient);
