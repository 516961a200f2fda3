import { getNamedType, GraphQLField, isLeafType, isObjectType, isRequiredArgument } from 'graphql';

export const FIRST_QUERY = `{
  viewer {
    name
    role
  }
}`;

type AnyField = GraphQLField<unknown, unknown>;

/** The plain fields of a result, and those of a connection's nodes. */
function selection(field: AnyField, indent: string): string {
  const type = getNamedType(field.type);
  if (!isObjectType(type)) return '';
  const lines = Object.values(type.getFields())
    .filter(
      (inner) =>
        isLeafType(getNamedType(inner.type)) || ['nodes', 'pageInfo', 'receipt', 'rejection'].includes(inner.name),
    )
    .map((inner) => `${indent}  ${inner.name}${selection(inner, `${indent}  `)}\n`);
  return ` {\n${lines.join('') || `${indent}  __typename\n`}${indent}}`;
}

/** An operation that calls one root field, with a variable for each required argument. */
export function exampleOf(operation: string, field: AnyField): { query: string; variables: string } {
  const required = field.args.filter(isRequiredArgument);
  const list = (items: string[]): string => (items.length > 0 ? `(${items.join(', ')})` : '');
  const declarations = list(required.map(({ name, type }) => `$${name}: ${type}`));
  const call = field.name + list(required.map(({ name }) => `${name}: $${name}`));
  return {
    query: `${operation} ${declarations && `${declarations} `}{\n  ${call}${selection(field, '  ')}\n}`,
    variables:
      required.length > 0 ? JSON.stringify(Object.fromEntries(required.map(({ name }) => [name, null])), null, 2) : '',
  };
}
