import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { Client } from '../support/client';
import { isolatedPostgres, servicesWanted } from '../support/services';
import { queryPostgres } from '../support/services-servers';
import { eventually } from '../support/wait';
import { addressOf, recipientOf, SEND, singleOf } from './audience';
import { Env, run } from './processes';
import { expectRefusal, expectSuccess, historyOf, send, serve, serveReady } from './support';
import { setPaused, statusOf, untilSent, useSites } from './support';

const { site } = useSites();
const DISK_KIB = 3072;

describe('a start is refused with one line', () => {
  it('for a second process on one data folder, and for a changed secret', async () => {
    const { env } = await site('embedded');
    const first = await serve(env);
    await expectRefusal(['serve'], env, /is in use by another process/);
    await first.stop();
    await expectRefusal(['serve'], { ...env, TIDINGS_SECRET: 'another-secret-altogether' }, /TIDINGS_SECRET is not/);
  });

  it('for settings that do not go together', async () => {
    const { env } = await site('embedded');
    await Promise.all([
      expectRefusal(['serve'], { ...env, REDIS_URL: 'redis://127.0.0.1:1' }, /without DATABASE_URL and AMQP_URL/),
      expectRefusal(['serve', '--roles', 'api'], env, /embedded, one process does everything/),
    ]);
  });

  it.skipIf(!servicesWanted())('for a wrong or half-restored log', async () => {
    const [{ env }, other] = await Promise.all([site('full'), site('full')]);
    const server = await serveReady(env, ['--roles', 'api,projector']);
    await server.stop();
    await Promise.all([
      expectRefusal(
        ['serve'],
        { ...env, EVENTSTORE_URL: other.env.EVENTSTORE_URL },
        /events that the log does not have/,
      ),
      expectRefusal(['serve'], { ...env, DATABASE_URL: other.env.DATABASE_URL }, /has none of their keys/),
    ]);
  });
});

it('refuses sends on a full disk, and loses none that it acknowledged', async () => {
  const { env, dataDir, arrivals } = await site('embedded');
  const [small, roomy] = ['small', 'roomy'].map((name) => join(dataDir, name));
  mkdirSync(small);
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_KIB}k`, 'tmpfs', small]).status === 0;
  const limit = mounted ? [] : ['sh', '-c', `ulimit -f ${DISK_KIB * 2} && exec "$@"`, 'sh'];
  const acknowledged: string[] = [];
  try {
    const server = await serveReady({ ...env, TIDINGS_DATA_DIR: small }, [], limit);
    await setPaused(server, true);
    const refusals: string[] = [];
    for (let number = 0; refusals.length < 3 && number < 5000; number++) {
      const { data, errors } = await server.request(SEND, { input: singleOf(number) });
      if (errors) refusals.push(errors[0].extensions.code);
      else acknowledged[number] = data.sendNotification.notificationId;
    }
    expect(refusals).toEqual(['UNAVAILABLE', 'UNAVAILABLE', 'UNAVAILABLE']);
    expect(server.ended).toBe(false);
    if (mounted) expect((await run(['doctor'], { ...env, TIDINGS_DATA_DIR: small })).stdout).toMatch(/FAULT +Disk/);
    await server.stop('SIGKILL');
    cpSync(small, roomy, { recursive: true });
  } finally {
    if (mounted) spawnSync('umount', ['--lazy', small]);
  }

  const server = await serve({ ...env, TIDINGS_DATA_DIR: roomy });
  await setPaused(server, false);
  const expected = acknowledged.flatMap((_id, number) => [addressOf('SMS', number)]);
  expect(expected.length).toBeGreaterThan(0);
  for (const id of acknowledged.filter(Boolean)) await untilSent(server, id);
  expect(arrivals()).toEqual(expected);
});

describe('a backup', () => {
  /** Leaves one notification sent, and one that is due by the time the backup is restored. */
  async function fill(env: Env) {
    const server = await serveReady(env);
    await untilSent(server, await send(server, 1));
    await server.graphql('mutation { setProviderEnabled(name: "twilio", enabled: false) { name } }');
    const waiting = await send(server, 2);
    return { server, waiting, history: await historyOf(server, recipientOf(1)) };
  }

  async function expectRestored(server: Client, { waiting, history }: any, arrivals: () => string[]) {
    expect(await historyOf(server, recipientOf(1))).toEqual(history);
    expect(JSON.stringify(history)).toContain(addressOf('SMS', 1));
    await server.graphql('mutation { setProviderEnabled(name: "twilio", enabled: true) { name } }');
    const { lanes } = await server.graphql('{ lanes { paused } }');
    expect(lanes).toEqual(new Array(9).fill({ paused: true }));
    const fresh = await send(server, 3);
    await eventually(async () => (await statusOf(server, fresh)) === 'DEFERRED');
    expect(arrivals()).toEqual([addressOf('SMS', 1)]);

    await setPaused(server, false);
    await Promise.all([waiting, fresh].map((id) => untilSent(server, id)));
    expect(arrivals()).toEqual([1, 2, 3].map((number) => addressOf('SMS', number)));
  }

  it.concurrent('of the data folder brings back history, keys and waiting sends, held until resumed', async () => {
    const { env, dataDir, arrivals } = await site('embedded');
    const inFolder = (name: string) => ({ ...env, TIDINGS_SECRET: '', TIDINGS_DATA_DIR: join(dataDir, name) });
    const before = await fill(inFolder('live'));
    await before.server.stop();
    cpSync(join(dataDir, 'live'), join(dataDir, 'restored'), { recursive: true });
    await expectRestored(await serve(inFolder('restored'), ['--hold']), before, arrivals);
  });

  const canDump = servicesWanted() && spawnSync('pg_dump', ['--version']).status === 0;
  describe.skipIf(!canDump)('by pg_dump', () => {
    it('does the same from a running server, and is refused if it lacks part of the log', async () => {
      const [{ env, dataDir, arrivals }, restored] = await Promise.all([site('services'), site('services')]);
      const [dump, exec] = [join(dataDir, 'tidings.dump'), promisify(execFile)];
      const restore = (url: string) => exec('pg_restore', ['--no-owner', '--exit-on-error', '--dbname', url, dump]);
      const before = await fill(env);
      await exec('pg_dump', ['--format=custom', '--file', dump, env.DATABASE_URL!]);
      await before.server.stop();
      await restore(restored.env.DATABASE_URL!);
      const restoredEnv = { ...restored.env, TIDINGS_PROVIDERS: env.TIDINGS_PROVIDERS };
      await expectRestored(await serve(restoredEnv, ['--hold']), before, arrivals);

      const partial = await isolatedPostgres();
      try {
        await restore(partial.url);
        await queryPostgres(partial.url, `delete from events where stream like 'batch-%'`);
        const partialEnv = { ...env, DATABASE_URL: partial.url };
        await expectRefusal(['serve'], partialEnv, /events that the log does not have/);
        await expectSuccess(['rebuild'], partialEnv);
        await expectSuccess(['doctor'], partialEnv);
      } finally {
        await partial.dispose();
      }
    });
  });
});
