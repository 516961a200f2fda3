import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { servicesWanted } from '../support/services';
import { addRecipients, addressOf, recipientOf } from './audience';
import { Env } from './processes';
import { expectRefusal, expectSuccess, historyOf, serve, useSites } from './support';

const { site } = useSites();
const NEW_SECRET = 'the-secret-that-comes-next';

async function expectReadable(env: Env, args?: string[]) {
  const server = await serve(env, args);
  expect(JSON.stringify(await historyOf(server, recipientOf(0)))).toContain(addressOf('EMAIL', 0));
  await server.stop();
}

it('replaces the secret file, and recovers from a crash on either side of the rewrap', async () => {
  const stores = await site('embedded');
  const [env, file] = [{ ...stores.env, TIDINGS_SECRET: '' }, join(stores.dataDir, 'secret')];
  await expectRefusal(['rotate-secret'], env, /nothing to rotate/);
  const server = await serve(env);
  await addRecipients(server, 1);
  await expectRefusal(['rotate-secret'], env, /in use by another process/);
  await server.stop();
  const old = readFileSync(file, 'utf8');

  writeFileSync(`${file}.new`, 'half writt', { mode: 0o600 });
  await expectSuccess(['rotate-secret'], env);
  expect(readFileSync(file, 'utf8')).not.toBe(old);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await expectRefusal(['serve'], { ...env, TIDINGS_SECRET: old }, /TIDINGS_SECRET is not/);

  renameSync(file, `${file}.new`);
  writeFileSync(file, old);
  await expectSuccess(['rotate-secret'], { ...env, TIDINGS_NEW_SECRET: NEW_SECRET });
  expect([readFileSync(file, 'utf8').trim(), existsSync(`${file}.new`)]).toEqual([NEW_SECRET, false]);
  await expectReadable(env);
});

it.skipIf(!servicesWanted())('rewraps under TIDINGS_NEW_SECRET while servers run, and may be repeated', async () => {
  const { env } = await site('services');
  await addRecipients(await serve(env, ['--roles', 'api,projector']), 1);
  const rotating = { ...env, TIDINGS_NEW_SECRET: NEW_SECRET };
  await Promise.all([
    expectRefusal(['rotate-secret'], env, /Set TIDINGS_NEW_SECRET/),
    expectRefusal(['rotate-secret'], { ...env, TIDINGS_NEW_SECRET: 'short' }, /at least 16 characters/),
    expectRefusal(['rotate-secret'], { ...rotating, TIDINGS_SECRET: 'not-the-present-secret' }, /does not open/),
  ]);
  await expectSuccess(['rotate-secret'], rotating);
  await expectSuccess(['rotate-secret'], rotating);
  await expectRefusal(['serve'], env, /TIDINGS_SECRET is not/);
  await expectReadable({ ...env, TIDINGS_SECRET: NEW_SECRET }, ['--roles', 'api']);
});
