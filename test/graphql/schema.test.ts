import { readFileSync, writeFileSync } from 'node:fs';
import { buildSchema, printSchema } from 'graphql';
import { expect, test } from 'vitest';
import { servedSchema } from '../../src/graphql/schema';
import { guardFields } from '../../src/graphql/access/guard';

test('schema.graphql is the served schema; UPDATE_SCHEMA=1 rewrites it', () => {
  const printed = `${printSchema(servedSchema())}\n`;
  if (process.env.UPDATE_SCHEMA) writeFileSync('schema.graphql', printed);
  expect(readFileSync('schema.graphql', 'utf8')).toBe(printed);
});

test('an operation that names no permission cannot be served', () => {
  expect(() => guardFields(buildSchema('type Query { open: Int }'))).toThrow('Query.open');
});
