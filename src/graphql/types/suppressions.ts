import { Field, ID, InputType, ObjectType } from 'type-graphql';
import { Instant } from '../../domain/vocabulary';
import { Channel } from './enums';
import { connectionOf } from './paging';
import { DateTime } from './scalars';

@InputType()
export class SuppressionInput {
  @Field(() => Channel)
  channel!: Channel;

  @Field(() => String)
  address!: string;

  @Field(() => String, { nullable: true })
  note?: string | null;
}

@ObjectType({ simpleResolvers: true })
export class Suppression {
  @Field(() => ID)
  id!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => String, {
    nullable: true,
    description: 'Only a keyed hash is stored, so this is known only while a recipient has the address.',
  })
  address?: string | null;

  @Field(() => String)
  reason!: string;

  @Field(() => DateTime)
  since!: Instant;
}

export const SuppressionConnection = connectionOf('SuppressionConnection', Suppression);
