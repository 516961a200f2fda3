import {
  DocumentNode,
  execute,
  ExecutionResult,
  getOperationAST,
  GraphQLError,
  GraphQLSchema,
  Kind,
  OperationDefinitionNode,
  parse,
  subscribe,
  validate,
} from 'graphql';
import LruCache from 'lru-cache';
import { checkCount } from '../../domain/checks';
import { getOrCreate } from '../../platform/collections';
import { Logger } from '../../platform/logger';
import { Context } from '../context';
import { compile, Compiled } from './compile';
import { checkCost, Variables } from './cost';
import { LISTED_ERRORS, PublicError, publicResult, variableErrors, withoutValue } from './errors';
import { checkQuerySize } from './nesting';
import { checkShape, Fragments, fragmentsOf } from './shape';

/** A syntax tree takes about a hundred times the memory of its text. */
const CACHE = { max: 500, maxSize: 256 * 1024 };
/** Compiling costs as much as some dozens of runs, and a text with its values written in is never seen twice. */
export const RUNS_BEFORE_COMPILING = 20;

/** graphql-js scans the text anew for each node that an error names, and one error can name thousands. */
const LOCATED_CHARACTERS = 4096;

/** A query text that is valid and within the limits. */
export interface Prepared {
  document: DocumentNode;
  fragments: Fragments;
}

export interface Operation extends Prepared {
  definition: OperationDefinitionNode;
  variables: Variables;
}

export interface Executor {
  /** Throws a `Refusal` past a limit. */
  prepare(query: string): Prepared | PublicError[];
  /** Picks the operation to run. Throws a `Refusal` past a limit. */
  select(prepared: Prepared, name: string | null | undefined, variables: Variables | null | undefined): Operation;
  execute(operation: Operation, context: Context): Promise<ExecutionResult>;
  /** The results of the stream have yet to pass through `publicResult`. */
  subscribe(operation: Operation, context: Context): ReturnType<typeof subscribe>;
}

function read(schema: GraphQLSchema, query: string): Prepared | PublicError[] {
  let document: DocumentNode;
  try {
    checkQuerySize(query);
    document = parse(query, { noLocation: query.length > LOCATED_CHARACTERS });
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return [new PublicError('GRAPHQL_PARSE_FAILED', withoutValue(error.message), error)];
  }
  const fragments = fragmentsOf(document);
  checkShape(document, fragments);
  const errors = validate(schema, document, undefined, { maxErrors: LISTED_ERRORS });
  if (errors.length === 0) return { document, fragments };
  return errors.map((error) => new PublicError('GRAPHQL_VALIDATION_FAILED', withoutValue(error.message), error));
}

/** The commands count their lists too, but only after every item has been coerced. */
function checkLists({ variableDefinitions = [] }: OperationDefinitionNode, variables: Variables): void {
  for (const { variable, type } of variableDefinitions) {
    const value = variables[variable.name.value];
    const isList = (type.kind === Kind.NON_NULL_TYPE ? type.type : type).kind === Kind.LIST_TYPE;
    if (isList && Array.isArray(value)) checkCount(value, variable.name.value);
  }
}

/** Runs operations for both transports. Whatever depends on the query's text alone is done once per text. */
export function createExecutor(schema: GraphQLSchema, logger: Logger): Executor {
  const texts = new LruCache<string, Prepared>({ ...CACHE, sizeCalculation: (_prepared, query) => query.length });
  const uses = new WeakMap<OperationDefinitionNode, { runs: number; compiled?: Compiled }>();

  function argsOf({ document, definition, variables }: Operation, context: Context): Parameters<typeof execute>[0] {
    return {
      schema,
      document,
      operationName: definition.name?.value,
      variableValues: variables,
      contextValue: context,
    };
  }

  function refuseVariables({ definition, variables }: Operation): ExecutionResult | undefined {
    const errors = variableErrors(schema, definition, variables);
    return errors.length > 0 ? { errors } : undefined;
  }

  return {
    prepare(query) {
      const known = texts.get(query);
      if (known) return known;
      const prepared = read(schema, query);
      if (!Array.isArray(prepared)) texts.set(query, prepared);
      return prepared;
    },

    select({ document, fragments }, name, given) {
      const definition = getOperationAST(document, name);
      if (!definition) throw new PublicError('BAD_REQUEST', "operationName must name one of the query's operations.");
      // Without a prototype, a variable named $constructor is absent unless it is given.
      const variables: Variables = Object.assign(Object.create(null), given);
      checkCost(schema, definition, fragments, variables);
      checkLists(definition, variables);
      return { document, fragments, definition, variables };
    },

    async execute(operation, context) {
      const use = getOrCreate(uses, operation.definition, () => ({ runs: 0, compiled: undefined }));
      if ((use.runs += 1) === RUNS_BEFORE_COMPILING) use.compiled = compile(schema, operation.definition);
      const running =
        use.compiled?.(context, operation.variables) ??
        refuseVariables(operation) ??
        execute(argsOf(operation, context));
      return publicResult(logger, await running);
    },

    async subscribe(operation, context) {
      const result = refuseVariables(operation) ?? (await subscribe(argsOf(operation, context)));
      return Symbol.asyncIterator in result ? result : publicResult(logger, result as ExecutionResult);
    },
  };
}
