import { readFileSync } from 'node:fs';
import { getIntrospectionQuery } from 'graphql';
import { request } from 'undici';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/domain/limits';
import { startTidings, Tidings } from '../support/app';
import { eventually } from '../support/wait';
import { codeOf, createKey, rawSocket, seed, UPSERT } from './support';

let tidings: Tidings;
beforeAll(async () => {
  tidings = await startTidings();
  await seed(tidings);
});
afterAll(() => tidings.stop());

const times = (count: number, each: (index: number) => any) => Array.from({ length: count }, (_, index) => each(index));
const joined = (count: number, each: (index: number) => string) => times(count, each).join(' ');

async function post(body: string) {
  const headers = { authorization: `Bearer ${tidings.adminKey}`, 'content-type': 'application/json' };
  const answer = await request(`${tidings.url}/graphql`, { method: 'POST', headers, body });
  return { status: answer.statusCode, ...(await answer.body.json()) };
}

function expectRefused(answer: any, words: string) {
  expect(answer.errors?.[0]).toMatchObject({
    extensions: { code: 'LIMIT_EXCEEDED' },
    message: expect.stringContaining(words),
  });
}

const EDGES: [name: keyof typeof LIMITS, words: string, query: (size: number) => string][] = [
  ['queryBytes', 'larger than', (size) => '{ __typename }'.padEnd(size)],
  [
    'queryDepth',
    'deeper than',
    (size) => `{ __type(name: "Job") { ${'ofType { '.repeat(size - 2)} name ${'}'.repeat(size)}`,
  ],
  ['queryAliases', 'aliases', (size) => `{ ${joined(size, (index) => `a${index}: __typename`)} }`],
  ['queryRepeats', 'one field', (size) => `{ ${joined(size, () => 'viewer { name }')} }`],
  [
    'querySelections',
    'selections',
    (size) => `query Q { __typename } ${joined(size - 1, (index) => `query Q${index} { __typename }`)}`,
  ],
  ['pageItems', 'first', (size) => `{ recipients(first: ${size}) { nodes { id } } }`],
];

for (const [name, words, query] of EDGES) {
  test(`${name} is allowed, and one more is refused`, async () => {
    const ask = (size: number) =>
      post(JSON.stringify({ query: query(size), operationName: name === 'querySelections' ? 'Q' : null }));
    expect((await ask(LIMITS[name])).errors).toBe(undefined);
    expectRefused(await ask(LIMITS[name] + 1), words);
  });
}

test('a body at the limit is read, and a larger one gets 413', async () => {
  const body = (size: number) => '{"query":"{ __typename }"}'.padEnd(size);
  expect((await post(body(LIMITS.bodyBytes))).status).toBe(200);
  const answer = await post(body(LIMITS.bodyBytes + 1));
  expect(answer.status).toBe(413);
  expectRefused(answer, 'body');
});

test('deep or crowded JSON, and deep query text, are refused before they are parsed', async () => {
  const withVariable = (json: string) => post(`{"query":"{ __typename }","variables":{"v":${json}}}`);
  expectRefused(await withVariable('['.repeat(1e6) + ']'.repeat(1e6)), 'nested deeper');
  expectRefused(await withVariable(`[${'0,'.repeat(LIMITS.requestValues)}0]`), 'values');
  expect((await withVariable(JSON.stringify('\\"[{'.repeat(1000)))).errors).toBe(undefined);
  expectRefused(await tidings.request(`{ audienceCount(filter: ${'['.repeat(30_000)}) }`), 'nested deeper');
  expectRefused(await tidings.request('{a'.repeat(30_000)), 'nested deeper');
  expectRefused(await tidings.request(`query ($v: ${'['.repeat(30_000)}`), 'nested deeper');
});

test('fragments that multiply or chain are refused, used or not, and a cycle is reported', async () => {
  const doubling = `${joined(
    60,
    (n) => `fragment f${n} on Query { ...f${n + 1} ...f${n + 1} }`,
  )} fragment f60 on Query { ...none }`;
  expectRefused(await tidings.request(`{ ...f0 } ${doubling}`), 'selections');
  expectRefused(await tidings.request(`{ __typename } ${doubling}`), 'selections');
  expectRefused(
    await tidings.request(`{...f0} ${joined(2100, (n) => `fragment f${n} on Q{...f${n + 1}}`)}`),
    'fragments',
  );
  expectRefused(
    await tidings.request(`{ ${joined(LIMITS.queryFragments + 1, (n) => `...unknown${n}`)} }`),
    'fragments',
  );
  expect(codeOf(await tidings.request('{ ...a } fragment a on Query { ...a }'))).toBe('GRAPHQL_VALIDATION_FAILED');
});

test('an error has a place in a short query, and none in a long one, where finding it is slow', async () => {
  const errorIn = async (lines: number) => (await tidings.request(`${'\n'.repeat(lines)}{ nothing }`)).errors[0];
  expect((await errorIn(2)).locations).toEqual([{ line: 3, column: 3 }]);
  expect(await errorIn(30_000)).toEqual({
    message: expect.stringContaining('"nothing"'),
    extensions: expect.anything(),
  });
});

test('cost multiplies by each page size, however it is given', async () => {
  const nested = (first: string) =>
    `recipients(first: ${first}) { nodes { notifications(first: ${first}) { nodes { id } } } }`;
  expect(codeOf(await tidings.request(`{ ${nested('100')} }`))).toBe(undefined);
  expectRefused(await tidings.request(`{ ${nested('200')} }`), 'costs 100201');
  expectRefused(await tidings.request(`{ ...page } fragment page on Query { ${nested('200')} }`), 'costs 100201');
  expectRefused(await tidings.request(`query ($n: Int = 200) { ${nested('$n')} }`), 'costs 100201');
  expect(codeOf(await tidings.request(`query ($n: Int) { ${nested('$n')} }`, { n: 10 }))).toBe(undefined);
  expectRefused(await tidings.request(`query ($n: Int) { ${nested('$n')} }`, { n: 200 }), 'costs 100201');
  expectRefused(
    await tidings.request(`query ($constructor: Int = 200) { ${nested('$constructor')} }`, {}),
    'costs 100201',
  );
  expectRefused(await tidings.request(`{ ${nested('200')} minus: ${nested('-200')} }`), 'costs');
  expectRefused(await tidings.request('{ notifications(first: 1000) { nodes { message { at } } } }'), 'costs');
  expectRefused(
    await tidings.request(`{ __schema { types { ${'fields { type { '.repeat(4)} name ${'}'.repeat(11)}`),
    'costs',
  );
});

test('the standard introspection query and a full page of history pass', async () => {
  const everything = {
    descriptions: true,
    specifiedByUrl: true,
    directiveIsRepeatable: true,
    schemaDescription: true,
    inputValueDeprecation: true,
  };
  expect((await tidings.graphql(getIntrospectionQuery(everything))).__schema.queryType.name).toBe('Query');
  await tidings.graphql(UPSERT, { input: times(1000, (index) => ({ id: 'busy', name: `Name ${index}` })) });
  const { history } = await tidings.graphql(
    '{ history(recipientId: "busy", first: 1000) { nodes { type at actor notificationId details } pageInfo { hasNextPage endCursor } } }',
  );
  expect(history.nodes).toHaveLength(1000);
});

test('lists, variables, attributes, filters and templates have their limits', async () => {
  expectRefused(
    await tidings.request(UPSERT, { input: times(LIMITS.listItems + 1, () => ({ id: 'a' })) }),
    'input has 1001',
  );
  const large = { id: 'a', attributes: { text: 'x'.repeat(LIMITS.attributesBytes) } };
  expect((await tidings.graphql(UPSERT, { input: [large] })).upsertRecipients.rejected).toEqual([
    { index: 0, code: 'LIMIT_EXCEEDED' },
  ]);
  const preview =
    'query ($v: JSON) { previewTemplate(input: { templateId: "hello", channel: SMS, variables: $v }) { text } }';
  expectRefused(await tidings.request(preview, { v: { code: 'x'.repeat(LIMITS.variablesBytes) } }), 'variables.code');
  const count = (filter: object[]) =>
    tidings.request('query ($filter: [Condition!]!) { audienceCount(filter: $filter) { total } }', { filter });
  expectRefused(await count(times(LIMITS.filterConditions + 1, () => ({ attribute: 'a', value: 1 }))), 'filter has');
  expectRefused(await count([{ attribute: 'a', op: 'IN', value: times(LIMITS.filterValues + 1, Number) }]), 'values');
  expectRefused(await count([{ attribute: 'a', value: 'x'.repeat(LIMITS.filterBytes) }]), 'filter is larger');
  const create =
    'mutation ($body: String) { createTemplate(input: { id: "t", category: "chat", contents: [{ channel: SMS, body: $body }] }) { id } }';
  expect(codeOf(await tidings.request(create, { body: 'x'.repeat(LIMITS.templateBytes + 1) }))).toBe(
    'INVALID_TEMPLATE',
  );
});

test('a key has only so many subscriptions, and gets back those that it ends or drops', async () => {
  const { secret } = await createKey(tidings, 'VIEWER');
  const totals = 'subscription { totals { sent } }';
  const [full, other] = [await rawSocket(tidings.url, secret), await rawSocket(tidings.url, secret)];
  times(LIMITS.subscriptionsPerKey, (index) => full.start(`${index}`, totals));
  await eventually(() => full.messages.filter(({ payload }) => payload?.data).length === LIMITS.subscriptionsPerKey);
  expectRefused(await other.ask(totals), 'subscriptions');
  full.send({ type: 'complete', id: '0' });
  await eventually(async () => (await other.ask(totals)).data);
  expectRefused(await other.ask(totals), 'subscriptions');
  full.socket.terminate();
  await eventually(async () => (await other.ask(totals)).data);
  other.socket.close();
});

test('a socket is closed when it does not authenticate, or sends too much', async () => {
  const [silent, early] = [await rawSocket(tidings.url), await rawSocket(tidings.url)];
  const [large, deep] = [
    await rawSocket(tidings.url, tidings.adminKey),
    await rawSocket(tidings.url, tidings.adminKey),
  ];
  early.start('1', '{ viewer { name } }');
  large.socket.send('x'.repeat(LIMITS.socketMessageBytes + 1));
  deep.socket.send('['.repeat(1000));
  const codes = await Promise.all([silent, early, large, deep].map(async ({ closed }) => (await closed).code));
  expect(codes).toEqual([4408, 4401, 1009, 4400]);
});

test('a socket that asks and never reads is dropped', async () => {
  const { socket, send, closed } = await rawSocket(tidings.url, tidings.adminKey);
  socket.pause();
  await eventually(() => {
    times(10, () => send({ type: 'ping', payload: { filler: 'x'.repeat(100_000) } }));
    return socket.readyState !== socket.OPEN;
  }, 10_000);
  socket.resume();
  expect((await closed).code).toBe(1006);
});

test('docs/limits.md gives every limit with its value', () => {
  const rows = readFileSync('docs/limits.md', 'utf8').matchAll(/^\|[^|]+\| *([\d,]+) ?(KiB|MiB)? *\|.*`(\w+)` *\|$/gm);
  const factors = { KiB: 1024, MiB: 1024 * 1024 };
  const documented = [...rows]
    .filter(([row]) => row.split('|').length === 6)
    .map(([, number, unit, name]) => [name, Number(number.replace(/,/g, '')) * (factors[unit] ?? 1)]);
  expect(Object.fromEntries(documented)).toEqual(LIMITS);
});
