import { Field, ID, InputType, Int, ObjectType } from 'type-graphql';
import { OverCapAction, Priority, QuietHoursRule, UnknownOutcomeAction } from './enums';

@InputType({
  description: 'Omitted fields stay as they are, or start from those of `product`. A null `capLimit` removes the cap.',
})
export class CategoryInput {
  @Field(() => ID)
  id!: string;

  @Field(() => String, { nullable: true })
  name?: string | null;

  @Field(() => Priority, { nullable: true })
  priority?: Priority | null;

  @Field(() => Boolean, { nullable: true })
  allowsOptOut?: boolean | null;

  @Field(() => Boolean, { nullable: true })
  requiresOptIn?: boolean | null;

  @Field(() => QuietHoursRule, { nullable: true })
  quietHours?: QuietHoursRule | null;

  @Field(() => Int, { nullable: true })
  capLimit?: number | null;

  @Field(() => Int, { nullable: true })
  capWindowSeconds?: number | null;

  @Field(() => OverCapAction, { nullable: true })
  overCap?: OverCapAction | null;

  @Field(() => UnknownOutcomeAction, { nullable: true })
  onUnknownOutcome?: UnknownOutcomeAction | null;

  @Field(() => Int, { nullable: true })
  maxAgeSeconds?: number | null;
}

@ObjectType({ simpleResolvers: true })
export class Category {
  @Field(() => ID)
  id!: string;

  @Field(() => String)
  name!: string;

  @Field(() => Priority)
  priority!: Priority;

  @Field(() => Boolean)
  allowsOptOut!: boolean;

  @Field(() => Boolean)
  requiresOptIn!: boolean;

  @Field(() => QuietHoursRule)
  quietHours!: QuietHoursRule;

  @Field(() => Int, { nullable: true })
  capLimit?: number | null;

  @Field(() => Int, { nullable: true })
  capWindowSeconds?: number | null;

  @Field(() => OverCapAction)
  overCap!: OverCapAction;

  @Field(() => UnknownOutcomeAction)
  onUnknownOutcome!: UnknownOutcomeAction;

  @Field(() => Int)
  maxAgeSeconds!: number;
}
