import { Field, Int, ObjectType } from 'type-graphql';

@ObjectType({ simpleResolvers: true })
export class Rejection {
  @Field(() => Int)
  index!: number;

  @Field(() => String)
  code!: string;

  @Field(() => String)
  message!: string;
}

@ObjectType({ simpleResolvers: true })
export class UpsertResult {
  @Field(() => Int)
  upserted!: number;

  @Field(() => [Rejection])
  rejected!: Rejection[];
}
