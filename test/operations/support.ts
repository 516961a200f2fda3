import { afterAll, expect } from 'vitest';
import { startTwilio, SimulatorOptions } from '../simulators';
import { ADMIN_KEY, freshStores, Size } from '../support/app';
import { Client, clientOf } from '../support/client';
import { eventually } from '../support/wait';
import { addTemplate, SEND, singleOf } from './audience';
import { Env, killLaunched, launch, run } from './processes';

/** Call it once in a file. Its functions make things that go when the file's tests are over. */
export function useSites() {
  const disposals: (() => unknown)[] = [];
  afterAll(async () => {
    await killLaunched();
    await Promise.all(disposals.map((dispose) => dispose()));
  });
  const later = (dispose: () => unknown) => void disposals.push(dispose);

  /** Empty stores, and an SMS provider whose record outlives every process. */
  async function site(size: Size, simulator: SimulatorOptions = {}, entry: object = {}) {
    const provider = await startTwilio(simulator);
    const { env, dataDir, dispose } = await freshStores({ size, providers: [{ ...provider.entry, ...entry }] });
    later(() => Promise.all([provider.close(), dispose()]));
    return { env: env as Env, dataDir, provider, arrivals: () => provider.accepted.map(({ to }) => to).sort() };
  }
  return { site, later };
}

export async function serve(env: Env, args: string[] = [], prefix?: string[]) {
  const running = launch(['serve', ...args], env, prefix);
  const url = await running.started();
  return Object.assign(running, { url, ...clientOf(() => url, ADMIN_KEY) });
}

/** A server that has the template which `send` uses. */
export async function serveReady(env: Env, args?: string[], prefix?: string[]) {
  const server = await serve(env, args, prefix);
  await addTemplate(server, 'transactional');
  return server;
}

export async function send({ graphql }: Client, number: number, more: object = {}): Promise<string> {
  return (await graphql(SEND, { input: { ...singleOf(number), ...more } })).sendNotification.notificationId;
}

export async function statusOf({ graphql }: Client, id: string) {
  return (await graphql('query($id: ID!) { notification(id: $id) { status } }', { id })).notification?.status;
}

export const untilSent = (api: Client, id: string) => eventually(async () => (await statusOf(api, id)) === 'SENT');

export const setPaused = ({ graphql }: Client, paused: boolean) =>
  graphql('mutation($paused: Boolean!) { setLanesPaused(paused: $paused) { name } }', { paused });

export async function historyOf({ graphql }: Client, id: string) {
  const query = 'query($id: ID!) { history(recipientId: $id) { nodes { type at actor notificationId details } } }';
  return (await graphql(query, { id })).history.nodes;
}

/** The command fails with one line that says this. A server that starts instead fails the test at once. */
export async function expectRefusal(args: string[], env: Env, reason: RegExp) {
  const running = launch(args, env);
  await eventually(() => running.ended || running.stderr.includes('"Started"'));
  expect(running.stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(reason)]);
  expect(await running.exited).toBe(1);
}

export async function expectSuccess(args: string[], env: Env) {
  const { code, stdout, stderr } = await run(args, env);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}
