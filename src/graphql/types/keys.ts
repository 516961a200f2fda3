import { Field, ID, Int, ObjectType } from 'type-graphql';
import { Instant } from '../../domain/vocabulary';
import { Channel, Role } from './enums';
import { DateTime } from './scalars';

@ObjectType({ simpleResolvers: true })
export class Viewer {
  @Field(() => String)
  name!: string;

  @Field(() => Role, { nullable: true, description: 'Null for a recipient token.' })
  role?: Role | null;

  @Field(() => ID, { nullable: true })
  recipientId?: string | null;

  @Field(() => Boolean, { description: 'Whether messages are captured rather than sent.' })
  sandbox!: boolean;

  @Field(() => [Channel], { description: 'The channels that have a provider.' })
  channels!: Channel[];

  @Field(() => String)
  version!: string;
}

@ObjectType({ simpleResolvers: true })
export class ApiKey {
  @Field(() => ID)
  id!: string;

  @Field(() => String)
  name!: string;

  @Field(() => Role)
  role!: Role;

  @Field(() => Int, { nullable: true })
  ratePerSecond?: number | null;

  @Field(() => DateTime)
  createdAt!: Instant;

  @Field(() => DateTime, { nullable: true })
  revokedAt?: Instant | null;
}

@ObjectType({ simpleResolvers: true })
export class IssuedApiKey {
  @Field(() => ID)
  id!: string;

  @Field(() => String)
  secret!: string;
}
