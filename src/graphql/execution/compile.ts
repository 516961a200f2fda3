import {
  ExecutionResult,
  FieldNode,
  getArgumentValues,
  getVariableValues,
  GraphQLSchema,
  Kind,
  OperationDefinitionNode,
  parse,
  print,
  SelectionNode,
} from 'graphql';
import { compileQuery, isCompiledQuery } from 'graphql-jit';
import { Context } from '../context';
import { Variables } from './cost';

/** Gives nothing when the input is at fault, which graphql-js is left to explain. */
export type Compiled = (
  context: Context,
  variables: Variables,
) => ExecutionResult | Promise<ExecutionResult> | undefined;

function isPlain(node: SelectionNode, atRoot: boolean): node is FieldNode {
  if (node.kind !== Kind.FIELD || node.alias || node.directives?.length) return false;
  if (!atRoot && node.arguments?.length) return false;
  return node.selectionSet?.selections.every((inner) => isPlain(inner, false)) ?? true;
}

/**
 * graphql-jit departs from graphql-js: it ignores the defaults of input fields, and goes on to the next mutation after
 * one has failed. So it gets only an operation of one field with a plain selection, which is what a backend sends, and
 * graphql-js coerces that field's arguments, which then pass through untouched as variables of type JSON.
 */
export function compile(schema: GraphQLSchema, operation: OperationDefinitionNode): Compiled | undefined {
  const [node, ...others] = operation.selectionSet.selections;
  if (others.length > 0 || !isPlain(node, true)) return undefined;
  const field = schema.getRootType(operation.operation)?.getFields()[node.name.value];
  if (!field) return undefined;

  const list = (each: (name: string) => string): string =>
    field.args.length === 0 ? '' : `(${field.args.map(({ name }) => each(name)).join(', ')})`;
  const call = `${field.name}${list((name) => `${name}: $${name}`)} ${
    node.selectionSet ? print(node.selectionSet) : ''
  }`;
  const compiled = compileQuery(schema, parse(`${operation.operation}${list((name) => `$${name}: JSON`)} { ${call} }`));
  if (!isCompiledQuery(compiled)) return undefined;

  function argumentsOf(variables: Variables): Variables | undefined {
    const { coerced } = getVariableValues(schema, operation.variableDefinitions ?? [], variables, { maxErrors: 0 });
    try {
      return coerced && field && getArgumentValues(field, node as FieldNode, coerced);
    } catch {
      return undefined;
    }
  }

  return (context, variables) => {
    const args = argumentsOf(variables);
    return args && compiled.query(undefined, context, args);
  };
}
