import { ArgsType, ClassType, Field, Int, ObjectType } from 'type-graphql';

@ArgsType()
export class Page {
  @Field(() => Int, { nullable: true, defaultValue: 50 })
  first!: number;

  @Field(() => String, { nullable: true })
  after?: string | null;
}

@ArgsType()
export class LongPage {
  @Field(() => Int, { nullable: true, defaultValue: 100 })
  first!: number;

  @Field(() => String, { nullable: true })
  after?: string | null;
}

@ObjectType({ simpleResolvers: true })
class PageInfo {
  @Field(() => Boolean)
  hasNextPage!: boolean;

  @Field(() => String, { nullable: true })
  endCursor?: string | null;
}

export function connectionOf(name: string, nodeType: ClassType): ClassType {
  @ObjectType(name, { simpleResolvers: true })
  class Connection {
    @Field(() => [nodeType])
    nodes!: unknown[];

    @Field(() => PageInfo)
    pageInfo!: PageInfo;
  }
  return Connection;
}
