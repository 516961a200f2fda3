import {
  DocumentNode,
  ExecutionResult,
  FieldNode,
  getArgumentValues,
  getVariableValues,
  GraphQLSchema,
  Kind,
  NameNode,
  OperationDefinitionNode,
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

/** The same selection, with each argument of its one field taken from a variable of that name and of type JSON. */
function passingThrough(operation: OperationDefinitionNode, field: FieldNode, names: string[]): DocumentNode {
  const nameOf = (value: string): NameNode => ({ kind: Kind.NAME, value });
  const variables = names.map((name) => ({ kind: Kind.VARIABLE, name: nameOf(name) } as const));
  const type = { kind: Kind.NAMED_TYPE, name: nameOf('JSON') } as const;
  const call: FieldNode = {
    ...field,
    arguments: variables.map((value) => ({ kind: Kind.ARGUMENT, name: value.name, value })),
  };
  const definition: OperationDefinitionNode = {
    kind: Kind.OPERATION_DEFINITION,
    operation: operation.operation,
    variableDefinitions: variables.map((variable) => ({ kind: Kind.VARIABLE_DEFINITION, variable, type })),
    selectionSet: { kind: Kind.SELECTION_SET, selections: [call] },
  };
  return { kind: Kind.DOCUMENT, definitions: [definition] };
}

/**
 * graphql-jit departs from graphql-js: it ignores the defaults of input fields, and goes on to the next mutation after
 * one has failed. So it gets only an operation of one field with a plain selection, which is what a backend sends, and
 * graphql-js coerces that field's arguments, which then pass through untouched.
 */
export function compile(schema: GraphQLSchema, operation: OperationDefinitionNode): Compiled | undefined {
  const [node, ...others] = operation.selectionSet.selections;
  if (others.length > 0 || !isPlain(node, true)) return undefined;
  const field = schema.getRootType(operation.operation)?.getFields()[node.name.value];
  if (!field) return undefined;

  const compiled = compileQuery(
    schema,
    passingThrough(
      operation,
      node,
      field.args.map(({ name }) => name),
    ),
  );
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
