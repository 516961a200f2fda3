import {
  FieldNode,
  getNamedType,
  GraphQLField,
  GraphQLObjectType,
  GraphQLSchema,
  Kind,
  OperationDefinitionNode,
  SchemaMetaFieldDef,
  SelectionSetNode,
  TypeMetaFieldDef,
  TypeNameMetaFieldDef,
  valueFromASTUntyped,
} from 'graphql';
import { Extensions } from 'type-graphql';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import { Fragments } from './shape';

export type Variables = Record<string, unknown>;

/** For a field that reads far more than it answers. Any other costs 1. */
export function Costs(cost: number): ReturnType<typeof Extensions> {
  return Extensions({ cost });
}

const META_FIELDS = [SchemaMetaFieldDef, TypeMetaFieldDef, TypeNameMetaFieldDef];

/** These lists have no `first`, and lead back to themselves. The standard introspection query costs about 20,000. */
const INTROSPECTION_SIZES = new Map([
  ['__Schema.types', 20],
  ['__Type.fields', 10],
  ['__Type.inputFields', 10],
]);

/** Takes a valid operation, and its variables as they came. */
export function checkCost(
  schema: GraphQLSchema,
  operation: OperationDefinitionNode,
  fragments: Fragments,
  variables: Variables,
): void {
  function pageSize(field: GraphQLField<unknown, unknown>, node: FieldNode): number | undefined {
    const declared = field.args.find(({ name }) => name === 'first');
    if (!declared) return undefined;
    const given = node.arguments?.find(({ name }) => name.value === 'first')?.value;
    const omitted = given?.kind === Kind.VARIABLE && variables[given.name.value] === undefined;
    const valueNode = omitted
      ? operation.variableDefinitions?.find(({ variable }) => variable.name.value === given.name.value)?.defaultValue
      : given;
    const size = (valueNode && valueFromASTUntyped(valueNode, variables)) ?? declared.defaultValue;
    // A size that is out of range is refused by name when the field runs, and fetches nothing.
    return typeof size === 'number' && size > 0 && size <= LIMITS.pageItems ? size : 0;
  }

  function costOfField(type: GraphQLObjectType, node: FieldNode): number {
    const name = node.name.value;
    const field = type.getFields()[name] ?? META_FIELDS.find((meta) => meta.name === name);
    const own = (field.extensions.cost as number | undefined) ?? 1;
    if (!node.selectionSet) return own;
    const rows = pageSize(field, node) ?? INTROSPECTION_SIZES.get(`${type.name}.${name}`) ?? 1;
    return own + rows * costOf(getNamedType(field.type) as GraphQLObjectType, node.selectionSet);
  }

  /** The schema has no interfaces or unions, so a fragment is always on the type that it is spread in. */
  function costOf(type: GraphQLObjectType, set: SelectionSetNode | undefined): number {
    let cost = 0;
    for (const node of set?.selections ?? []) {
      if (node.kind === Kind.FIELD) cost += costOfField(type, node);
      else
        cost += costOf(
          type,
          (node.kind === Kind.INLINE_FRAGMENT ? node : fragments.get(node.name.value))?.selectionSet,
        );
    }
    return cost;
  }

  const cost = costOf(schema.getRootType(operation.operation) as GraphQLObjectType, operation.selectionSet);
  if (cost > LIMITS.queryCost) {
    const message = `The query costs ${cost}; the most is ${LIMITS.queryCost}. Ask for smaller pages or fewer fields.`;
    throw new Refusal('LIMIT_EXCEEDED', message, { cost });
  }
}
