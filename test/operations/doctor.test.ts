import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startSendGrid } from '../simulators';
import { servicesWanted } from '../support/services';
import { queryPostgres } from '../support/services-servers';
import { Env, run } from './processes';
import { expectSuccess, serveReady, useSites } from './support';

const { site, later } = useSites();

async function faultsOf(env: Env) {
  const { code, stdout } = await run(['doctor'], env);
  expect(code, stdout).toBe(1);
  return Object.fromEntries([...stdout.matchAll(/^FAULT +(\S+) +(.*)$/gm)].map(([, subject, text]) => [subject, text]));
}

it('passes a new installation without making its folder', async () => {
  const { dataDir } = await site('embedded');
  const folder = join(dataDir, 'new');
  expect(await expectSuccess(['doctor'], { TIDINGS_DATA_DIR: folder })).toMatch(/The sandbox captures.*No faults/s);
  expect(existsSync(folder)).toBe(false);
});

it('names every setting that is at fault', async () => {
  const { env, dataDir } = await site('embedded');
  const email = await startSendGrid();
  later(email.close);
  const [good, bad] = ['good.json', 'bad.json'].map((name) => join(dataDir, name));
  writeFileSync(good, JSON.stringify([email.entry]));
  writeFileSync(bad, JSON.stringify([{ ...email.entry, apiKey: '${NOT_SET}' }]));

  const wrong = await faultsOf({ ...env, PORT: 'http', TIDINGS_RETENTION_DAYS: '0', TIDINGS_PROVIDERS: bad });
  expect(Object.keys(wrong)).toEqual(['PORT', 'TIDINGS_RETENTION_DAYS', 'TIDINGS_PROVIDERS']);
  expect(wrong.TIDINGS_PROVIDERS).toContain('NOT_SET');
  const unset = await faultsOf({ TIDINGS_DATA_DIR: dataDir, TIDINGS_PROVIDERS: good });
  expect(Object.keys(unset)).toEqual(['TIDINGS_PUBLIC_URL', 'TIDINGS_POSTAL_ADDRESS']);
  expect(await faultsOf({ ...env, REDIS_URL: 'redis://127.0.0.1:1' })).toEqual({
    REDIS_URL: expect.stringContaining('without DATABASE_URL and AMQP_URL'),
  });
});

it('works beside an embedded server, and checks the secret of a stopped one without changing a byte', async () => {
  const { env, dataDir } = await site('embedded');
  const server = await serveReady(env);
  expect(await expectSuccess(['doctor'], env)).toContain('A running server holds it');
  await server.stop();

  const contents = () => readdirSync(dataDir).map((name) => [name, readFileSync(join(dataDir, name), 'base64')]);
  const before = contents();
  expect(await expectSuccess(['doctor'], env)).toMatch(/ok +Secret.*\nok +Log/);
  expect(Object.keys(await faultsOf({ ...env, TIDINGS_SECRET: 'another-secret-altogether' }))).toEqual(['Secret']);
  expect(Object.keys(await faultsOf({ ...env, TIDINGS_SECRET: '' }))).toEqual(['Secret']);
  expect(contents()).toEqual(before);
});

describe.skipIf(!servicesWanted())('with services', () => {
  it('gives each version, creates no table, and finds a wrong password and a wrong log', async () => {
    const [{ env }, other] = await Promise.all([site('full'), site('full')]);
    const report = await expectSuccess(['doctor'], env);
    for (const product of ['PostgreSQL', 'RabbitMQ', 'Redis', 'EventStoreDB'])
      expect(report).toMatch(new RegExp(`^ok .* ${product} \\d+\\.\\d`, 'm'));
    expect(await queryPostgres(env.DATABASE_URL!, `select 1 from pg_tables where schemaname = 'public'`)).toEqual([]);

    await serveReady(env, ['--roles', 'api,projector']);
    const mistyped = (url?: string) => Object.assign(new URL(url!), { password: 'mistyped' }).href;
    const faults = await faultsOf({
      ...env,
      AMQP_URL: mistyped(env.AMQP_URL),
      REDIS_URL: mistyped(env.REDIS_URL),
      EVENTSTORE_URL: other.env.EVENTSTORE_URL,
    });
    expect(Object.keys(faults)).toEqual(['AMQP_URL', 'REDIS_URL', 'Log']);
    expect(JSON.stringify(faults)).not.toContain('mistyped');
  });
});
