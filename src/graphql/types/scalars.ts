import { GraphQLError, GraphQLScalarType, valueFromASTUntyped } from 'graphql';
import { DateTime as Luxon } from 'luxon';
import { Instant } from '../../domain/vocabulary';

/** ISO 8601 allows much more, but without a time and an offset each reader would pick a different instant. */
const WITH_OFFSET = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]([01]\d|2[0-3]):?[0-5]\d)$/i;

function parseInstant(value: unknown): Instant {
  const instant = typeof value === 'string' && WITH_OFFSET.test(value) ? Luxon.fromISO(value).toMillis() : NaN;
  if (!Number.isNaN(instant)) return instant;
  throw new GraphQLError('DateTime must be an ISO 8601 date and time with an offset, such as 2022-07-01T09:00:00Z.');
}

export const DateTime = new GraphQLScalarType({
  name: 'DateTime',
  description: 'ISO 8601 with an offset, such as `2022-07-01T09:00:00+02:00`. Answers are in UTC.',
  serialize: (instant) => new Date(instant as Instant).toISOString(),
  parseValue: parseInstant,
});

function finite(_key: string, value: unknown): unknown {
  if (value === Infinity || value === -Infinity) throw new GraphQLError('JSON holds a number that is too large.');
  return value;
}

export const JsonScalar = new GraphQLScalarType({
  name: 'JSON',
  description: 'Any JSON value.',
  parseValue: (value) => value,
  // The round trip gives a literal the form that a variable has: ordinary objects, and no key for an omitted variable.
  parseLiteral: (node, variables) => JSON.parse(JSON.stringify(valueFromASTUntyped(node, variables), finite)),
});
