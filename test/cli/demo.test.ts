import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runDemo } from '../../src/cli/demo-run';
import { captureTerminal } from '../http/support';
import { clientOf } from '../support/client';
import { eventually } from '../support/wait';

const parent = mkdtempSync(join(tmpdir(), 'tidings-demos-'));
afterAll(() => rmSync(parent, { recursive: true }));

function start(flags: object = {}) {
  const { terminal, printed } = captureTerminal();
  const interrupt = new AbortController();
  return { printed, interrupt, exited: runDemo({ recipients: 200, parent, ...flags }, interrupt.signal, terminal) };
}

test("it imports, sends, completes a campaign and prints a history, whatever the environment's settings", async () => {
  process.env.TIDINGS_DATA_DIR = join(parent, 'real');
  process.env.TIDINGS_PROVIDERS = join(parent, 'missing.json');
  const { printed, exited } = start();
  expect(await exited).toBe(0);
  expect(printed.stdout).toContain('200 imported and 0 rejected');
  expect(printed.stdout).toMatch(/Completed in .*: 2\d\d sent, \d+ skipped, 2 failed/);
  expect(printed.stdout).toMatch(/ProfileChanged[^]*Queued[^]*Attempted[^]*Sent/);
  expect(printed.stdout).not.toContain('493817');
  expect(readdirSync(parent)).toEqual([]);
});

test('with --keep it has something for every page, until it is interrupted', async () => {
  const { printed, interrupt, exited } = start({ keep: true });
  const [, url, key] = await eventually(() => /Console: +(\S+)\/\n[^]*Admin key: (\S+)/.exec(printed.stdout));
  const lists = ['templates', 'recipients', 'notifications', 'jobs', 'deadLetters', 'suppressions', 'sandboxOutbox'];
  const query = `{ ${lists.map((list) => `${list} { nodes { id } }`).join(' ')} apiKeys { id } layouts { id } }`;
  const pages = await clientOf(() => url, key).graphql(query);
  expect(Object.keys(pages).filter((name) => (pages[name].nodes ?? pages[name]).length === 0)).toEqual([]);
  expect(readdirSync(parent)).toHaveLength(1);

  interrupt.abort();
  expect([await exited, readdirSync(parent)]).toEqual([0, []]);
});

test('interrupted halfway, it still removes its folder', async () => {
  const { printed, interrupt, exited } = start({ recipients: 2000 });
  await eventually(() => printed.stdout.includes('Importing'));
  interrupt.abort();
  expect([await exited, readdirSync(parent)]).toEqual([130, []]);
});
