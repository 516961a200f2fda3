import {
  coerceInputValue,
  ExecutionResult,
  GraphQLError,
  GraphQLInputType,
  GraphQLSchema,
  OperationDefinitionNode,
  typeFromAST,
} from 'graphql';
import { Refusal, RefusalCode } from '../../domain/refusal';
import { Logger } from '../../platform/logger';
import { isUnavailable } from '../../platform/sql/errors';
import { Variables } from './cost';

export type ErrorCode = RefusalCode | 'GRAPHQL_PARSE_FAILED' | 'GRAPHQL_VALIDATION_FAILED' | 'BAD_REQUEST' | 'INTERNAL';

/** A message may quote an id or a name, which can be as long as the request. */
const MESSAGE_CHARACTERS = 4000;
export const LISTED_ERRORS = 20;
/** Thrown to leave graphql-js's walk of a value. */
const ENOUGH = Symbol('enough errors');

type Place = Partial<Pick<GraphQLError, 'locations' | 'path'>>;

/** An error that is safe to show: all others pass through `publicError` first. */
export class PublicError extends GraphQLError {
  constructor(code: ErrorCode, message: string, { locations, path }: Place = {}, details: object = {}) {
    const extensions = {
      code,
      ...(Object.keys(details).length > 0 && { details }),
      ...((code === 'UNAVAILABLE' || code === 'RATE_LIMITED') && { retryable: true }),
    };
    super(message.slice(0, MESSAGE_CHARACTERS), { path, extensions });
    Object.assign(this, { locations });
  }
}

/** graphql-js ends these messages with the value at fault, which may be or hold a secret variable. */
export function withoutValue(message: string): string {
  return message
    .replace(/( cannot represent [^:]*): .*/s, '$1.')
    .replace(/^(Expected value of type "[^"]*"), found (?!null\.$).*/s, '$1.')
    .replace(/^(Syntax Error: .*?\b(?:String|BlockString|Int|Float)) ".*/s, '$1.');
}

export function publicError(logger: Logger, thrown: unknown): PublicError {
  if (thrown instanceof PublicError) return thrown;
  const located = thrown as Partial<GraphQLError>;
  const cause: unknown = located.originalError ?? thrown;
  if (cause instanceof Refusal) return new PublicError(cause.code, cause.message, located, cause.details);
  // Of the faults in arguments, validation cannot see a null variable in a place that has a default.
  if (cause instanceof GraphQLError && cause.message.startsWith('Argument "'))
    return new PublicError('INVALID_INPUT', cause.message.replace(/( has invalid value) .*/s, '$1.'), located);
  if (isUnavailable(cause)) {
    logger.warn({ err: cause }, 'A request failed for want of a store');
    return new PublicError('UNAVAILABLE', 'A store cannot be reached. Try again shortly.', located);
  }
  logger.error({ err: cause }, 'A request failed');
  return new PublicError('INTERNAL', 'The request failed inside the server. Its log has the cause.', located);
}

export function publicResult(logger: Logger, result: ExecutionResult): ExecutionResult {
  if (!result.errors) return result;
  return { ...result, errors: result.errors.map((error) => publicError(logger, error)) };
}

/** Says by path what graphql-js would refuse in the variables. Each of its own errors quotes the whole input. */
export function variableErrors(
  schema: GraphQLSchema,
  { variableDefinitions = [] }: OperationDefinitionNode,
  variables: Variables,
): PublicError[] {
  const errors: PublicError[] = [];
  try {
    for (const { variable, type, defaultValue } of variableDefinitions) {
      const name = variable.name.value;
      const value = Object.prototype.hasOwnProperty.call(variables, name) ? variables[name] : undefined;
      if (value === undefined && defaultValue) continue;
      coerceInputValue(value, typeFromAST(schema, type) as GraphQLInputType, (path, _value, { message }) => {
        const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
        const error = new PublicError('INVALID_INPUT', `Variable $${name}${place}: ${withoutValue(message)}`);
        if (errors.push(error) === LISTED_ERRORS) throw ENOUGH;
      });
    }
  } catch (error) {
    if (error !== ENOUGH) throw error;
  }
  return errors;
}
