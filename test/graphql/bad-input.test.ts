import fc from 'fast-check';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { OPERATORS } from '../../src/domain/filter';
import { ConnectionLost } from '../../src/platform/sql/errors';
import { SIZES, startTidings, Tidings } from '../support/app';
import { codeOf, headOfLog, SEND, seed, UPSERT } from './support';

const TO_ADA = { templateId: 'hello', recipientId: 'ada', channel: 'EMAIL' };
const LAUNCH = 'mutation ($input: CampaignInput!) { launchCampaign(input: $input) { id } }';
const CAMPAIGN = { campaignId: 'c', templateId: 'hello', channels: ['EMAIL'], filter: [] };
const template = (body: string) =>
  `mutation { createTemplate(input: { id: "t", category: "chat", contents: [{ channel: SMS, body: "${body}" }] }) { id } }`;

const REFUSALS: [code: string, field: string, query: string, input?: object][] = [
  ['UNKNOWN_TEMPLATE', 'templateId', SEND, { ...TO_ADA, templateId: 'none' }],
  ['UNKNOWN_RECIPIENT', 'recipientId', SEND, { ...TO_ADA, recipientId: 'none' }],
  ['UNKNOWN_CHANNEL', 'channel', SEND, { ...TO_ADA, channel: 'PUSH' }],
  ['INVALID_INPUT', 'input.channel', SEND, { ...TO_ADA, channel: 'FAX' }],
  ['INVALID_INPUT', 'input', SEND],
  ['MISSING_VARIABLE', 'variables.order', SEND, { ...TO_ADA, templateId: 'order', channel: 'SMS' }],
  ['UNDECLARED_VARIABLE', 'variables.other', SEND, { ...TO_ADA, variables: { other: 1 } }],
  ['INVALID_ADDRESS', 'to', SEND, { ...TO_ADA, to: 'nowhere' }],
  ['INVALID_INPUT', 'input.templateId', SEND, { ...TO_ADA, templateId: 'a\0' }],
  ['INVALID_INPUT', 'input.variables.code[0]', SEND, { ...TO_ADA, variables: { code: ['\ud800'] } }],
  ...['2022-07-01', '2022-07-01T09:00:00', '2022-02-30T09:00:00Z', '07/01/2022', 1656666000000].map(
    (sendAt) => ['INVALID_INPUT', 'input.sendAt', SEND, { ...TO_ADA, sendAt }] as any,
  ),
  ['INVALID_FILTER', 'filter[0].value', LAUNCH, { ...CAMPAIGN, filter: [{ attribute: 'a', op: 'IN', value: 1 }] }],
  ['INVALID_TIME_ZONE', 'fallbackTimeZone', LAUNCH, { ...CAMPAIGN, fallbackTimeZone: 'Mars/Olympus' }],
  ['INVALID_TEMPLATE', 'contents[0].body', template('{{#if}}')],
  ['INVALID_TEMPLATE', 'contents[0].body', template('{{undeclared}}')],
  ['INVALID_INPUT', 'contents[0].body', template('\\u0000')],
  ['INVALID_INPUT', 'id', '{ job(id: "\\u0000") { id } }'],
  ['INVALID_INPUT', 'first', '{ jobs(first: -1) { nodes { id } } }'],
  [
    'OPT_OUT_NOT_ALLOWED',
    'category',
    'mutation { setPreference(recipientId: "ada", category: "security", enabled: false) { id } }',
  ],
  ['INVALID_INPUT', 'filter', 'mutation { replayDeadLetters(filter: {}) }'],
];

const LISTS = [
  'templates(',
  'recipients(',
  'notifications(',
  'deadLetters(',
  'sandboxOutbox(',
  'jobs(',
  'suppressions(',
  'staffActions(',
  'history(recipientId: "ada", ',
];

const text = fc.oneof(
  fc.string(),
  fc.string16bits(),
  fc.constantFrom('plan', 'email', '__proto__', "'", '"', '$.a', '\0', '2022-06-01', '0000-00-00'),
);
const number = fc.oneof(
  fc.integer({ min: -5, max: 2000 }),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const scalar = fc.oneof(text, number, fc.boolean(), fc.constant(null));

for (const size of SIZES.filter((name) => name !== 'full')) {
  describe(size, () => {
    let tidings: Tidings;
    beforeAll(async () => {
      tidings = await startTidings({ size });
      await seed(tidings);
      await tidings.graphql(`mutation { createTemplate(input: {
        id: "order", category: "chat", variables: [{ name: "order" }], contents: [{ channel: SMS, body: "{{order}}" }] }) { id } }`);
    });
    afterAll(() => tidings.stop());

    test('bad input gets a code and a message naming the field, and appends nothing', async () => {
      const head = await headOfLog(tidings);
      for (const [code, field, query, input] of REFUSALS) {
        const { errors } = await tidings.request(query, { input });
        expect(errors?.[0], JSON.stringify(input ?? query)).toMatchObject({
          extensions: { code },
          message: expect.stringContaining(field),
        });
      }
      expect(await headOfLog(tidings)).toBe(head);
    });

    test('in a list, text that cannot be stored refuses only its own item', async () => {
      const codes = (rejections: any[]) => rejections.map((rejection) => rejection?.code);
      const spoil = (good: object, fields: string[]) => [...fields.map((field) => ({ ...good, [field]: 'a\0' })), good];
      const people = spoil({ id: 'cy' }, ['id', 'name', 'email', 'phone', 'locale', 'timeZone']);
      expect((await tidings.graphql(UPSERT, { input: people })).upsertRecipients.upserted).toBe(1);
      const { sendNotifications } = await tidings.graphql(
        'mutation ($input: [SendInput!]!) { sendNotifications(input: $input) { rejection { code } } }',
        {
          input: [
            ...spoil(TO_ADA, ['templateId', 'recipientId', 'idempotencyKey']),
            { ...TO_ADA, variables: { code: '\0' } },
          ],
        },
      );
      const invalid = 'INVALID_INPUT';
      expect(codes(sendNotifications.map(({ rejection }) => rejection))).toEqual([
        invalid,
        invalid,
        invalid,
        undefined,
        invalid,
      ]);
      const { addSuppressions } = await tidings.graphql(
        'mutation ($input: [SuppressionInput!]!) { addSuppressions(input: $input) { rejected { code } } }',
        { input: spoil({ channel: 'EMAIL', address: 'x@example.com' }, ['address', 'note']) },
      );
      expect(codes(addSuppressions.rejected)).toEqual(['INVALID_ADDRESS', invalid]);
    });

    test('any cursor gives a page or is refused as a cursor', async () => {
      const places = fc.oneof(
        scalar,
        fc.tuple(number, number),
        fc.tuple(number, text, number, number),
        fc.array(scalar),
      );
      const cursors = fc.oneof(
        fc.asciiString().filter((given) => !given.includes('\0')),
        places.map((place) => Buffer.from(JSON.stringify(place)).toString('base64url')),
      );
      const property = fc.asyncProperty(fc.constantFrom(...LISTS), cursors, async (list, after) => {
        const answer = await tidings.request(
          `query ($after: String) { ${list}after: $after) { pageInfo { hasNextPage } } }`,
          { after },
        );
        expect([undefined, 'INVALID_CURSOR']).toContain(codeOf(answer));
      });
      const largest = (place: unknown) => Buffer.from(JSON.stringify(place)).toString('base64url');
      const examples: any = [
        ['notifications(', largest([2 ** 53 - 1, 0])],
        [LISTS[8], largest([2 ** 53 - 1, '', 0, 0])],
      ];
      await fc.assert(property, { seed: 6, numRuns: 400, examples });
    });

    test('any filter gives a count or is refused for what it is', async () => {
      const condition = fc.record({
        attribute: text,
        op: fc.constantFrom(...OPERATORS),
        value: fc.oneof(scalar, fc.array(scalar), fc.jsonValue()),
      });
      let counted = 0;
      const property = fc.asyncProperty(condition, fc.boolean(), async (one, grouped) => {
        const query =
          'query ($filter: [Condition!]!, $anyOf: [ConditionGroup!]) { audienceCount(filter: $filter, anyOf: $anyOf) { total } }';
        const answer = await tidings.request(
          query,
          grouped ? { filter: [], anyOf: [{ all: [one] }] } : { filter: [one] },
        );
        counted += answer.errors ? 0 : 1;
        expect([undefined, 'INVALID_FILTER', 'INVALID_INPUT', 'LIMIT_EXCEEDED']).toContain(codeOf(answer));
      });
      await fc.assert(property, { seed: 6, numRuns: 500 });
      expect(counted).toBeGreaterThan(30);
    });
  });
}

describe('errors', () => {
  let tidings: Tidings;
  beforeAll(async () => {
    tidings = await startTidings();
    await seed(tidings);
  });
  afterAll(() => tidings.stop());

  test("none quotes a secret variable's value", async () => {
    const variables = { code: '918273' };
    const inline = (input: string) => `mutation { sendNotification(input: ${input}) { duplicate } }`;
    const answers = await Promise.all([
      ...[{ variables }, { ...TO_ADA, variables, extra: 1 }, [{ ...TO_ADA, variables }]].map((input) =>
        tidings.request(SEND, { input }),
      ),
      ...['templateId', 'to', 'channel', 'maxAgeSeconds', 'sendAt'].map((field) =>
        tidings.request(SEND, { input: { ...TO_ADA, [field]: variables } }),
      ),
      ...[
        '[{ variables: { code: "918273" } }]',
        '{ variables: { code "918273" } }',
        '{ variables: { code 918273 } }',
        '{ to: { code: "918273" } }',
        '{ channel: { code: "918273" } }',
        '{ variables: { code: "918273", n: 1e999 } }',
      ].map((input) => tidings.request(inline(input))),
    ]);
    for (const answer of answers) expect(answer.status).toBe(400);
    expect(JSON.stringify([answers, tidings.logs])).not.toContain('918273');
  });

  test('a fault shows no detail and is logged, and an outage says to retry', async () => {
    const append = vi.spyOn(tidings.service.log, 'append');
    append
      .mockRejectedValueOnce(new Error('select secret from table'))
      .mockRejectedValueOnce(new ConnectionLost('db.internal'));
    const [fault, outage] = [
      await tidings.request(SEND, { input: TO_ADA }),
      await tidings.request(SEND, { input: TO_ADA }),
    ];
    append.mockRestore();
    expect(fault.errors[0].extensions).toEqual({ code: 'INTERNAL' });
    expect(outage.errors[0].extensions).toEqual({ code: 'UNAVAILABLE', retryable: true });
    expect(JSON.stringify([fault, outage])).not.toMatch(/select|db\.internal|\.ts/);
    expect(tidings.logs.join()).toContain('select secret from table');
  });

  test('a request that is not GraphQL over HTTP gets the fitting status', async () => {
    const query = (text: string, more = {}) => JSON.stringify({ query: text, ...more });
    const cases: [number, string, string, string, string?][] = [
      [400, 'BAD_REQUEST', 'POST', '', '{'],
      [400, 'BAD_REQUEST', 'POST', '', 'null'],
      [400, 'BAD_REQUEST', 'POST', '', '{"query":1}'],
      [400, 'BAD_REQUEST', 'POST', '', `[${query('{ __typename }')}]`],
      [400, 'BAD_REQUEST', 'POST', '', query('{ __typename }', { variables: [] })],
      [400, 'BAD_REQUEST', 'POST', '', query('{ __typename }', { operationName: 'Other' })],
      [400, 'BAD_REQUEST', 'POST', '', query('subscription { totals { sent } }')],
      [400, 'GRAPHQL_PARSE_FAILED', 'POST', '', query('{')],
      [400, 'GRAPHQL_VALIDATION_FAILED', 'POST', '', query('{ none }')],
      [400, 'BAD_REQUEST', 'GET', ''],
      [405, 'BAD_REQUEST', 'GET', '?query=mutation{eraseRecipient(id:"ada")}'],
      [405, 'BAD_REQUEST', 'PUT', '', query('{ __typename }')],
    ];
    for (const [status, code, method, search, body] of cases) {
      const headers = { authorization: `Bearer ${tidings.adminKey}` };
      const answer = await request(`${tidings.url}/graphql${search}`, { method: method as any, headers, body });
      expect([answer.statusCode, codeOf(await answer.body.json())], `${method} ${body}`).toEqual([status, code]);
    }
  });
});
