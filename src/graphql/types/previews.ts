import { Field, ID, InputType, Int, ObjectType } from 'type-graphql';
import { Json } from '../../domain/vocabulary';
import { Channel } from './enums';
import { JsonScalar } from './scalars';
import { TemplateInput } from './templates';

@InputType()
export class PreviewInput {
  @Field(() => ID, { nullable: true })
  templateId?: string | null;

  @Field(() => Int, { nullable: true })
  version?: number | null;

  @Field(() => TemplateInput, { nullable: true, description: 'In place of `templateId`.' })
  draft?: TemplateInput | null;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => ID, { nullable: true, description: 'Omitted: a sample person.' })
  recipientId?: string | null;

  @Field(() => String, { nullable: true })
  locale?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  variables?: Json | null;
}

@InputType()
export class TestSendInput {
  @Field(() => ID)
  templateId!: string;

  @Field(() => Channel)
  channel!: Channel;

  @Field(() => String)
  to!: string;

  @Field(() => ID, { nullable: true })
  recipientId?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  variables?: Json | null;
}

@ObjectType({ simpleResolvers: true })
export class Preview {
  @Field(() => String, { nullable: true })
  locale?: string | null;

  @Field(() => String, { nullable: true })
  subject?: string | null;

  @Field(() => String)
  text!: string;

  @Field(() => String, { nullable: true })
  html?: string | null;

  @Field(() => String, { nullable: true })
  senderName?: string | null;

  @Field(() => String, { nullable: true })
  replyTo?: string | null;

  @Field(() => String, { nullable: true })
  link?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  data?: Json | null;

  @Field(() => Int, { nullable: true })
  smsSegments?: number | null;

  @Field(() => String, { nullable: true })
  smsEncoding?: string | null;

  @Field(() => Int, { nullable: true })
  pushBytes?: number | null;
}
