import fc from 'fast-check';
import { buildSchema, execute, GraphQLError, parse } from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { compile } from '../../src/graphql/execution/compile';
import { RUNS_BEFORE_COMPILING } from '../../src/graphql/execution/executor';
import { startTidings, Tidings } from '../support/app';
import { codeOf, createKey, issueToken, SEND, seed, UPSERT } from './support';

/** Echoes its arguments, and fails where they ask. */
const schema = buildSchema(`
  scalar JSON
  enum Kind { A B }
  input Item { id: ID!, kind: Kind! = A, note: String, flags: [Boolean!]! = [], data: JSON }
  type Echo { args: JSON, maybe: String, surely: String! }
  type Query { echo(item: Item, items: [Item!], first: Int = 50, on: Boolean! = true): Echo }
`);
schema.getQueryType()!.getFields().echo.resolve = (_root, args) => ({ args, surely: args.on ? 'yes' : null });
(schema.getType('Echo') as any).getFields().maybe.resolve = async ({ args }) => {
  if (args.first === null) throw new GraphQLError('No first');
};

const compiledOf = (query: string) => compile(schema, parse(query).definitions[0] as any);

test('a compiled operation gives what graphql-js gives, or leaves the input to it', async () => {
  const value = fc.oneof(fc.constantFrom(null, 'A', 'B', 'x', 1, 1.5, true, false), fc.constant([true]));
  const maybe = (fields: object) => fc.record(fields, { requiredKeys: [] });
  const item = maybe({
    id: fc.constantFrom('x', 1),
    kind: fc.constantFrom('B', 'B', null),
    note: fc.constantFrom('x', null),
    flags: fc.constantFrom(true, [false]),
    data: fc.jsonValue(),
  });
  const queries = [
    'query ($item: Item, $items: [Item!], $first: Int, $on: Boolean) { echo(item: $item, items: $items, first: $first, on: $on) { args maybe surely } }',
    'query ($kind: Kind, $note: String = "n", $data: JSON) { echo(item: { id: 1, kind: $kind, note: $note, data: { a: [$data] } }) { __typename args } }',
  ].map((query) => ({ document: parse(query), compiled: compiledOf(query)! }));
  const variables = maybe({
    item,
    items: fc.oneof(item, fc.array(item, { maxLength: 2 })),
    first: fc.constantFrom(3, null),
    on: fc.constantFrom(true, false, null),
    kind: fc.constantFrom('B', null),
    note: value,
    data: value,
  });
  const plain = ({ data, errors }: any) =>
    JSON.parse(JSON.stringify({ data, errors: errors?.map(({ message, path }) => ({ message, path })) }));
  let ran = 0;
  const property = fc.asyncProperty(
    fc.constantFrom(...queries),
    variables,
    async ({ document, compiled }, given: any) => {
      const [expected, found] = [
        await execute({ schema, document, variableValues: given }),
        await compiled({} as any, given),
      ];
      if (!found) return void expect(expected.errors?.[0].message).toMatch(/^(Variable|Argument) /);
      ran += 1;
      expect(plain(found).data).toEqual(plain(expected).data);
      if (given.on !== false) expect(plain(found)).toEqual(plain(expected));
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 1000 });
  expect(ran).toBeGreaterThan(200);
});

test('anything but one plain field is left to graphql-js', () => {
  const others = [
    '{ echo { args } __typename }',
    '{ a: echo { args } }',
    '{ echo { args @skip(if: true) } }',
    '{ echo { ... { args } } }',
    '{ __typename }',
  ];
  for (const query of others) expect(compiledOf(query), query).toBe(undefined);
});

let tidings: Tidings;
beforeAll(async () => {
  tidings = await startTidings();
  await seed(tidings);
});
afterAll(() => tidings.stop());

async function warm(query: string, variables: object) {
  for (let run = 0; run < RUNS_BEFORE_COMPILING; run += 1) await tidings.graphql(query, variables);
}

test('sends are answered and refused alike before and after their text is compiled', async () => {
  const input = {
    templateId: 'hello',
    recipientId: 'ada',
    channel: 'EMAIL',
    idempotencyKey: 'k',
    sendAt: '2030-01-01T02:00+02:00',
  };
  const { secret } = await createKey(tidings, 'VIEWER');
  const { notificationId } = (await tidings.graphql(SEND, { input })).sendNotification;
  const answers = async () => {
    const all = [await tidings.request(SEND, { input }, secret)];
    for (const change of [{}, { sendAt: 1 }, { recipientId: 'none' }, { to: 'a\0' }, { priority: 'BULK' }])
      all.push(await tidings.request(SEND, { input: { ...input, ...change } }));
    return all;
  };
  const before = await answers();
  expect(before.map(codeOf)).toEqual([
    'FORBIDDEN',
    undefined,
    'INVALID_INPUT',
    'UNKNOWN_RECIPIENT',
    'INVALID_INPUT',
    'IDEMPOTENCY_CONFLICT',
  ]);
  expect(before[1].data.sendNotification).toEqual({ notificationId, duplicate: true });
  await warm(SEND, { input });
  expect(await answers()).toEqual(before);
});

test('once compiled, an omitted field still stays, null still clears, and a token is still checked per field', async () => {
  const read = '{ recipient(id: "bob") { id name email } }';
  await warm(UPSERT, { input: [{ id: 'bob' }] });
  await warm(read, {});
  await tidings.graphql(UPSERT, { input: [{ id: 'bob', name: null }] });
  expect((await tidings.graphql(read)).recipient).toEqual({ id: 'bob', name: null, email: 'bob@example.com' });
  const answer = await tidings.request(read, {}, await issueToken(tidings, 'bob'));
  expect([answer.data.recipient, codeOf(answer)]).toEqual([{ id: 'bob', name: null, email: null }, 'FORBIDDEN']);
});
