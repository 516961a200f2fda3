import { strict as assert } from 'node:assert';
import { clientOf } from '../../test/support/client';
import { completion, launchJob, planCampaign } from '../campaigns';
import { describe, duration, whole } from '../report';
import { System } from '../system';
import { fromClients, nowMs, poll } from '../timing';

const CONNECTING_AT_ONCE = 50;
const PROGRESS = 'subscription($id: ID!) { jobProgress(id: $id) { status sent } }';

/** Each has a socket of its own. The lanes are paused until all are listening, so that all see the whole campaign. */
export async function timeSubscribers(system: System, count: number) {
  const pause = (paused: boolean) =>
    system.ask(`mutation { setLanesPaused(priority: BULK, paused: ${paused}) { name } }`);
  const client = clientOf(() => system.url, system.env.TIDINGS_ADMIN_KEY);
  const subscribers: ReturnType<typeof client.subscribe>[] = [];
  const plan = await planCampaign(system, { channel: 'SMS' });
  await pause(true);
  const id = await launchJob(system, plan.input);

  const connectingMs = nowMs();
  await fromClients(CONNECTING_AT_ONCE, count, (at) => {
    subscribers[at] = client.subscribe(PROGRESS, { id });
    return poll('a first update', async () => subscribers[at].results.length > 0, { timeoutMs: 30_000 });
  });
  const startedMs = nowMs();
  await pause(false);
  const completedMs = await completion(system, id, plan);
  const knows = ({ results }: typeof subscribers[number]) =>
    results[results.length - 1].jobProgress.status === 'COMPLETED';
  await poll('every subscriber to hear of the end', async () => subscribers.every(knows), { timeoutMs: 30_000 });
  const toldMs = nowMs();
  for (const { results } of subscribers) assert.equal(results[results.length - 1].jobProgress.sent, plan.count);
  await Promise.all(subscribers.map(({ close }) => close()));

  const updates = subscribers.reduce((sum, { results }) => sum + results.length, 0);
  return (
    `${whole(count)} connected in ${duration(startedMs - connectingMs)}; ` +
    `SMS ${describe({ count: plan.count, elapsedMs: completedMs - startedMs })}; ` +
    `${whole(updates)} updates, the last within ${duration(toldMs - completedMs)} of the end`
  );
}
