import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/domain/limits';
import { openSocket } from '../http/support';
import { SIZES, startTidings, Tidings } from '../support/app';
import { stoppedClock } from '../support/clock';
import { eventually } from '../support/wait';
import { codeOf, createKey, issueToken, rawSocket, SEND, seed, UPSERT } from './support';

const VIEWER = '{ viewer { name role recipientId } }';
const REVOKE = 'mutation ($id: ID!) { revokeApiKey(id: $id) { revokedAt } }';

describe('one server', () => {
  let tidings: Tidings;
  const viewerCode = async (key: string) => codeOf(await tidings.request(VIEWER, {}, key));

  beforeAll(async () => {
    tidings = await startTidings({ clock: stoppedClock() as any });
    await seed(tidings);
  });
  afterAll(() => tidings.stop());

  test('a wrong key is refused over HTTP and on a socket', async () => {
    for (const key of ['wrong', 'tdk_wrong', 'a.b.c', `${tidings.adminKey}x`, '']) {
      expect(await tidings.request(VIEWER, {}, key)).toMatchObject({ status: 401 });
      expect(await (await rawSocket(tidings.url, key)).closed).toEqual({ code: 4403, reason: 'UNAUTHENTICATED' });
    }
  });

  test('history names the admin key, a stored key and a token', async () => {
    const { id, secret } = await createKey(tidings, 'SENDER');
    await tidings.graphql(UPSERT, { input: [{ id: 'cy' }] });
    await tidings.graphql(UPSERT, { input: [{ id: 'cy', name: 'Cy' }] }, secret);
    await tidings.graphql(
      'mutation { setRegion(recipientId: "cy", locale: "fr") { id } }',
      {},
      await issueToken(tidings, 'cy'),
    );
    const { history } = await tidings.graphql('{ history(recipientId: "cy") { nodes { actor } } }');
    expect(history.nodes.map(({ actor }) => actor)).toEqual(['admin', `key:${id}`, 'recipient:cy']);
  });

  test('revoking a key ends its requests, its subscriptions and its tokens, and no others', async () => {
    const [revoked, kept] = [await createKey(tidings, 'ADMIN'), await createKey(tidings, 'ADMIN')];
    const token = await issueToken(tidings, 'ada', revoked.secret);
    const subscription = tidings.subscribe('subscription { totals { sent } }', {}, revoked.secret);
    const [tokenSocket, keptSocket] = [await rawSocket(tidings.url, token), await rawSocket(tidings.url, kept.secret)];
    await eventually(() => subscription.results.length > 0);

    await tidings.graphql(REVOKE, { id: revoked.id });
    expect([await viewerCode(revoked.secret), await viewerCode(token)]).toEqual(['UNAUTHENTICATED', 'UNAUTHENTICATED']);
    expect((await subscription.ended).code).toBe(4403);
    expect((await tokenSocket.closed).code).toBe(4403);
    expect((await keptSocket.ask(VIEWER)).data.viewer.role).toBe('ADMIN');
  });

  test('a token lasts 15 minutes, on an open socket too', async () => {
    const token = await issueToken(tidings, 'ada');
    tidings.clock.advance(15 * 60_000 - 1000);
    const socket = await rawSocket(tidings.url, token);
    expect((await socket.ask(VIEWER)).data.viewer).toEqual({ name: 'ada', role: null, recipientId: 'ada' });
    tidings.clock.advance(1000);
    expect(await viewerCode(token)).toBe('UNAUTHENTICATED');
    expect((await socket.closed).code).toBe(4403);
  });

  test('a token dies with an erasure, even when the id returns', async () => {
    await tidings.graphql(UPSERT, { input: [{ id: 'dee' }] });
    const token = await issueToken(tidings, 'dee');
    await tidings.graphql('mutation { eraseRecipient(id: "dee") }');
    expect(await viewerCode(token)).toBe('UNAUTHENTICATED');
    await expect(issueToken(tidings, 'dee')).rejects.toMatchObject({ code: 'UNKNOWN_RECIPIENT' });
    await tidings.graphql(UPSERT, { input: [{ id: 'dee' }] });
    expect([await viewerCode(token), await viewerCode(await issueToken(tidings, 'dee'))]).toEqual([
      'UNAUTHENTICATED',
      undefined,
    ]);
  });

  test('a token whose claims or algorithm were changed is refused', async () => {
    const [header, claims, signature] = (await issueToken(tidings, 'ada')).split('.');
    const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const longer = encode({ ...JSON.parse(Buffer.from(claims, 'base64url').toString()), exp: 9e9 });
    expect(await viewerCode(`${header}.${longer}.${signature}`)).toBe('UNAUTHENTICATED');
    expect(await viewerCode(`${encode({ alg: 'none' })}.${claims}.`)).toBe('UNAUTHENTICATED');
  });

  test('someone known only by a send is no recipient to staff, but can manage their own consent', async () => {
    await tidings.graphql(SEND, {
      input: { templateId: 'hello', recipientId: 'guest', channel: 'EMAIL', to: 'g@example.com' },
    });
    const token = await issueToken(tidings, 'guest');
    const query = '{ recipient(id: "guest") { consent { choices { enabled } } } }';
    expect((await tidings.graphql(query, {}, token)).recipient.consent.choices).toEqual([]);
    await tidings.graphql('mutation { setPreference(recipientId: "guest", enabled: false) { id } }', {}, token);
    expect((await tidings.graphql(query, {}, token)).recipient.consent.choices).toEqual([{ enabled: false }]);
    expect((await tidings.graphql(query)).recipient).toBe(null);
  });

  test('a key past its rate is told when to retry, and other keys go on', async () => {
    const { secret } = await createKey(tidings, 'VIEWER', 2);
    expect([await viewerCode(secret), await viewerCode(secret)]).toEqual([undefined, undefined]);
    expect(await tidings.request(VIEWER, {}, secret)).toMatchObject({
      status: 429,
      errors: [{ extensions: { code: 'RATE_LIMITED', retryable: true, details: { retryAfterMs: 500 } } }],
    });
    expect(await (await rawSocket(tidings.url, secret)).closed).toEqual({ code: 1013, reason: 'RATE_LIMITED' });
    expect(await viewerCode(tidings.adminKey)).toBe(undefined);
    tidings.clock.advance(500);
    expect([await viewerCode(secret), await viewerCode(secret)]).toEqual([undefined, 'RATE_LIMITED']);
  });

  test("a recipient's tokens share one low rate", async () => {
    const tokens = [await issueToken(tidings, 'bob'), await issueToken(tidings, 'bob')];
    const codes = [];
    for (let count = 0; count <= LIMITS.recipientRequestsPerSecond; count += 1)
      codes.push(await viewerCode(tokens[count % 2]));
    expect(codes.indexOf('RATE_LIMITED')).toBe(LIMITS.recipientRequestsPerSecond);
  });

  /** Repeats a mutation in requests of 30 until it is refused, and gives how often it worked. */
  async function timesAllowed(field: string, key: string) {
    const query = `mutation { ${Array.from({ length: 30 }, (_, index) => `a${index}: ${field}`).join(' ')} }`;
    for (let done = 0; done < 300; done += 30) {
      const { errors } = await tidings.request(query, {}, key);
      if (errors) return [done + Number(errors[0].path[0].slice(1)), errors[0].extensions.code];
    }
    return [];
  }

  test("each of a token's changes counts, however they are packed into requests", async () => {
    await tidings.graphql(UPSERT, { input: [{ id: 'eve' }] });
    const change = 'setPreference(recipientId: "eve", enabled: false) { id }';
    expect(await timesAllowed(change, await issueToken(tidings, 'eve'))).toEqual([
      LIMITS.recipientChangesPerMinute,
      'RATE_LIMITED',
    ]);
    expect(codeOf(await tidings.request(`mutation { ${change} }`))).toBe(undefined);
  });

  test('test sends are too few to serve as a campaign without consent', async () => {
    const { secret } = await createKey(tidings, 'MARKETER');
    const test = 'sendTest(input: { templateId: "hello", channel: EMAIL, to: "t@example.com" }) { notificationId }';
    expect(await timesAllowed(test, secret)).toEqual([LIMITS.testSendsPerMinute, 'RATE_LIMITED']);
  });

  test.each([
    ['/graphql', JSON.stringify({ query: UPSERT, variables: { input: [{ id: 'late' }] } })],
    ['/import?format=jsonl', '{"id":"late"}\n'],
  ])('a key that is revoked while its upload to %s is open changes nothing', async (path, body) => {
    const { id, secret } = await createKey(tidings, 'SENDER');
    const { socket, received } = await openSocket(tidings.url);
    socket.write(
      `POST ${path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${secret}\r\nexpect: 100-continue\r\n` +
        `content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n`,
    );
    await eventually(() => received().includes('100 Continue'));
    await tidings.graphql(VIEWER, {}, secret);
    await tidings.graphql(REVOKE, { id });
    socket.write(body);
    await eventually(() => received().includes('UNAUTHENTICATED'));
    socket.destroy();
    expect((await tidings.graphql('{ recipient(id: "late") { id } }')).recipient).toBe(null);
  });
});

test.skipIf(!SIZES.includes('services'))('a revocation in one process closes subscriptions in another', async () => {
  const tidings = await startTidings({ size: 'services' });
  try {
    const other = await tidings.another();
    const { id, secret } = await createKey(tidings, 'VIEWER');
    const subscription = other.subscribe('subscription { totals { sent } }', {}, secret);
    await eventually(() => subscription.results.length > 0);
    await tidings.graphql(REVOKE, { id });
    expect(codeOf(await other.request(VIEWER, {}, secret))).toBe('UNAUTHENTICATED');
    expect((await subscription.ended).code).toBe(4403);
  } finally {
    await tidings.stop();
  }
});
