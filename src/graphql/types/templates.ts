import { Field, ID, InputType, Int, ObjectType } from 'type-graphql';
import { Instant, Json } from '../../domain/vocabulary';
import { Channel, Priority } from './enums';
import { connectionOf } from './paging';
import { DateTime, JsonScalar } from './scalars';

@InputType()
class VariableInput {
  @Field(() => String)
  name!: string;

  @Field(() => Boolean, { defaultValue: true })
  required!: boolean;

  @Field(() => Boolean, { defaultValue: false, description: 'Never shown by any query, log or history.' })
  secret!: boolean;
}

@InputType()
export class ContentInput {
  @Field(() => Channel)
  channel!: Channel;

  @Field(() => String, { nullable: true, description: 'Omitted: the fallback for every locale.' })
  locale?: string | null;

  @Field(() => String, { nullable: true, description: "An email's subject or a push's title." })
  subject?: string | null;

  @Field(() => String, { nullable: true, description: 'Plain text.' })
  body?: string | null;

  @Field(() => String, { nullable: true })
  html?: string | null;

  @Field(() => String, { nullable: true })
  senderName?: string | null;

  @Field(() => String, { nullable: true })
  replyTo?: string | null;

  @Field(() => String, { nullable: true, description: 'Opened by a push.' })
  link?: string | null;

  @Field(() => JsonScalar, { nullable: true, description: "A push's data: an object of strings." })
  data?: Record<string, string> | null;

  @Field(() => String, { nullable: true })
  collapseKey?: string | null;
}

@InputType()
export class TemplateInput {
  @Field(() => ID, { description: 'Chosen by the caller, such as `order_shipped`.' })
  id!: string;

  @Field(() => ID, {
    description: '`marketing`, `product`, `social`, `chat`, `transactional`, `security`, or one you defined.',
  })
  category!: string;

  @Field(() => Priority, { nullable: true, description: "Omitted: the category's." })
  defaultPriority?: Priority | null;

  @Field(() => [VariableInput], {
    defaultValue: [],
    description: 'What callers must supply. `user.*` comes from the recipient and needs no declaration.',
  })
  variables!: VariableInput[];

  @Field(() => [ContentInput])
  contents!: ContentInput[];

  @Field(() => ID, { nullable: true })
  layoutId?: string | null;
}

@ObjectType({ simpleResolvers: true })
export class Variable {
  @Field(() => String)
  name!: string;

  @Field(() => Boolean)
  required!: boolean;

  @Field(() => Boolean)
  secret!: boolean;
}

@ObjectType({ simpleResolvers: true })
export class Content {
  @Field(() => Channel)
  channel!: Channel;

  @Field(() => String, { nullable: true })
  locale?: string | null;

  @Field(() => String, { nullable: true })
  subject?: string | null;

  @Field(() => String, { nullable: true })
  body?: string | null;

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

  @Field(() => String, { nullable: true })
  collapseKey?: string | null;
}

@ObjectType({ simpleResolvers: true })
export class Template {
  @Field(() => ID)
  id!: string;

  @Field(() => Int)
  version!: number;

  @Field(() => ID)
  category!: string;

  @Field(() => Priority)
  defaultPriority!: Priority;

  @Field(() => [Variable])
  variables!: Variable[];

  @Field(() => [Content])
  contents!: Content[];

  @Field(() => Boolean)
  archived!: boolean;

  @Field(() => DateTime)
  createdAt!: Instant;

  @Field(() => String)
  createdBy!: string;

  @Field(() => Int)
  latestVersion!: number;
}

export const TemplateConnection = connectionOf('TemplateConnection', Template);

@ObjectType({ simpleResolvers: true })
export class TemplateProblem {
  @Field(() => String, { description: 'Such as `contents[0].body`.' })
  field!: string;

  @Field(() => Int, { nullable: true })
  line?: number | null;

  @Field(() => String)
  message!: string;
}

@InputType()
export class LayoutInput {
  @Field(() => ID)
  id!: string;

  @Field(() => String, { description: 'Places `{{content}}` once.' })
  html!: string;

  @Field(() => String, { nullable: true })
  text?: string | null;
}

@ObjectType({ simpleResolvers: true })
export class Layout {
  @Field(() => ID)
  id!: string;

  @Field(() => Int)
  version!: number;

  @Field(() => String)
  html!: string;

  @Field(() => String, { nullable: true })
  text?: string | null;
}
