import { GraphQLField, GraphQLFieldResolver, GraphQLSchema, isObjectType } from 'graphql';
import { Extensions } from 'type-graphql';
import { isStorable } from '../../domain/checks';
import { Refusal } from '../../domain/refusal';

/** For a list mutation whose command checks each item's text, so that one bad item does not refuse the rest. */
export function RejectsItemsAlone(): ReturnType<typeof Extensions> {
  return Extensions({ rejectsItemsAlone: true });
}

/** The path to the first text that no database could hold. The limit on a request's nesting bounds the recursion. */
function findUnstorable(value: unknown): string | undefined {
  if (typeof value === 'string') return isStorable(value) ? undefined : '';
  if (typeof value !== 'object' || value === null) return undefined;
  for (const key of Object.keys(value)) {
    if (!isStorable(key)) return '';
    const rest = findUnstorable((value as Record<string, unknown>)[key]);
    if (rest !== undefined) return Array.isArray(value) ? `[${key}]${rest}` : `.${key}${rest}`;
  }
  return undefined;
}

type Resolve = GraphQLFieldResolver<unknown, unknown>;

function checked(resolve: Resolve, field: GraphQLField<unknown, unknown>): Resolve {
  const pageSize = field.args.find(({ name }) => name === 'first')?.defaultValue;
  return (parent, args, context, info) => {
    const path = field.extensions.rejectsItemsAlone ? undefined : findUnstorable(args);
    if (path !== undefined)
      throw new Refusal('INVALID_INPUT', `${path.slice(1)} holds a NUL or a broken Unicode character.`);
    // GraphQL applies a default only to an omitted argument, and clients pass null for the same intent.
    return resolve(parent, args.first === null ? { ...args, first: pageSize } : args, context, info);
  };
}

/** Applies to every field's arguments the rules that hold for all of them. */
export function checkArguments(schema: GraphQLSchema): void {
  const types = Object.values(schema.getTypeMap()).filter(isObjectType);
  for (const type of types.filter(({ name }) => !name.startsWith('__'))) {
    for (const field of Object.values(type.getFields()).filter(({ args }) => args.length > 0)) {
      if (field.subscribe) field.subscribe = checked(field.subscribe, field);
      else if (field.resolve) field.resolve = checked(field.resolve, field);
    }
  }
}
