import { Refusal } from '../domain/refusal';
import { coalesce, shared } from '../platform/coalesce';
import { getOrCreate } from '../platform/collections';
import { Position, START } from '../platform/log/event-log';
import { Platform } from '../platform/platform';
import { Sql } from '../platform/sql/database';
import { CheckpointRow } from '../platform/sql/tables';
import { Follower } from './projection';

/** Its payload is a follower's name, a space and the position that it has reached. */
export const PROJECTED = 'projected';

const POLL_MS = 250;
const PATIENCE_MS = 30_000;

export async function readCheckpoints(sql: Sql): Promise<Map<string, CheckpointRow>> {
  return new Map((await sql.selectFrom('checkpoints').selectAll().execute()).map((row) => [row.name, row]));
}

export async function createCheckpoints(sql: Sql, followers: readonly Follower[]): Promise<void> {
  const fresh = { position: START, event_position: START, event_id: '', target: START, generation: 0 };
  await sql
    .insertInto('checkpoints')
    .values(followers.map(({ name }) => ({ name, ...fresh })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** The names of checkpoints whose last event the log does not have. */
export async function strayCheckpoints({ database, log }: Pick<Platform, 'database' | 'log'>): Promise<string[]> {
  const stray = [];
  for (const { name, event_position, event_id } of (await readCheckpoints(database.urgent)).values()) {
    if (event_id !== '' && !(await log.holds(event_position, event_id))) stray.push(name);
  }
  return stray;
}

export interface CheckpointWatch {
  /** Resolves once the read model holds the event at `position`. */
  reached(follower: Follower, position: Position): Promise<void>;
  /** Resolves once it holds everything that the log holds now. */
  caughtUp(follower: Follower): Promise<void>;
}

type Looker = () => Promise<Position | undefined>;

interface Waiter {
  name: string;
  position: Position;
  resolve(): void;
}

export function watchCheckpoints({ database, coordination, log }: Platform): CheckpointWatch {
  const waiters = new Set<Waiter>();

  function release(name: string, reachedPosition: Position): void {
    for (const waiter of waiters) if (waiter.name === name && waiter.position <= reachedPosition) waiter.resolve();
  }

  coordination.listen(PROJECTED, (payload) => release(...(payload.split(' ') as [string, Position])));

  const positionOf = coalesce(async (names: string[]) => {
    const rows = await readCheckpoints(database.urgent);
    for (const { name, position } of rows.values()) release(name, position);
    return names.map((name) => rows.get(name)?.position ?? START);
  });

  function reached({ name }: Follower, position: Position): Promise<void> {
    return new Promise((resolve, reject) => {
      const look = (): void => void positionOf(name).catch(() => undefined);
      const end = (settle: () => void): void => {
        clearInterval(polling);
        clearTimeout(giveUp);
        waiters.delete(waiter);
        settle();
      };
      const message = `The ${name} read model is behind the log. Any change was recorded and will show; is a projector running?`;
      const waiter = { name, position, resolve: () => end(resolve) };
      const polling = setInterval(look, POLL_MS).unref();
      const giveUp = setTimeout(() => end(() => reject(new Refusal('UNAVAILABLE', message))), PATIENCE_MS).unref();
      waiters.add(waiter);
      look();
    });
  }

  /** Finds the last event that a follower has yet to apply, once for all who ask together. */
  const lookerFor = ({ name, types }: Follower): Looker =>
    shared(async () => log.latest(types, await positionOf(name)));
  const lookers = new Map<string, Looker>();

  async function caughtUp(follower: Follower): Promise<void> {
    const latest = await getOrCreate(lookers, follower.name, () => lookerFor(follower))();
    if (latest !== undefined) await reached(follower, latest);
  }

  return { reached, caughtUp };
}
