import { Field, ID, InputType, ObjectType } from 'type-graphql';
import { Instant } from '../../domain/vocabulary';
import { Channel } from './enums';
import { DateTime } from './scalars';

@InputType()
export class EvidenceInput {
  @Field(() => String)
  source!: string;

  @Field(() => String, { nullable: true })
  policyVersion?: string | null;

  @Field(() => DateTime, { nullable: true })
  occurredAt?: Instant | null;
}

@InputType()
export class OptOutInput {
  @Field(() => ID, { nullable: true })
  category?: string | null;

  @Field(() => Channel, { nullable: true })
  channel?: Channel | null;

  @Field(() => EvidenceInput, { nullable: true })
  evidence?: EvidenceInput | null;
}

@InputType({ description: 'Local times, `HH:mm`.' })
export class QuietHoursInput {
  @Field(() => String)
  start!: string;

  @Field(() => String)
  end!: string;
}

@ObjectType({ simpleResolvers: true })
export class Choice {
  @Field(() => ID, { nullable: true })
  category?: string | null;

  @Field(() => Channel, { nullable: true })
  channel?: Channel | null;

  @Field(() => Boolean)
  enabled!: boolean;
}

@ObjectType({ simpleResolvers: true })
export class EffectivePreference {
  @Field(() => ID)
  category!: string;

  @Field(() => String)
  categoryName!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => Boolean)
  enabled!: boolean;

  @Field(() => Boolean, { description: 'The category has no opt-out.' })
  locked!: boolean;

  @Field(() => String, {
    nullable: true,
    description:
      '`OPTED_OUT_GLOBAL`, `OPTED_OUT_CATEGORY`, `OPTED_OUT_CHANNEL`, `OPTED_OUT_CATEGORY_CHANNEL`, `OPT_IN_REQUIRED` or `SUPPRESSED`.',
  })
  blockedBy?: string | null;
}

@ObjectType({ simpleResolvers: true })
export class QuietHours {
  @Field(() => String)
  start!: string;

  @Field(() => String)
  end!: string;
}

@ObjectType({ simpleResolvers: true })
export class Consent {
  @Field(() => [Choice], { description: 'The choices as stored, one per scope.' })
  choices!: Choice[];

  @Field(() => QuietHours, { nullable: true })
  quietHours?: QuietHours | null;

  @Field(() => [ID], { description: 'Categories gathered into a daily digest.' })
  dailyDigests!: string[];
}
