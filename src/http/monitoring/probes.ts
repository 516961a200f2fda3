import { withDeadline } from '../../platform/deadline';
import { Position } from '../../platform/log/event-log';
import { PROJECTIONS } from '../../projections/all';
import { readCheckpoints } from '../../projections/checkpoints';
import { Follower } from '../../projections/projection';
import { relay } from '../../projections/relay';
import { Service } from '../../projections/service';

const PROBE_TIMEOUT_MS = 2000;

export const DEPENDENCIES = ['database', 'log', 'broker', 'coordination'] as const;
export type Dependency = typeof DEPENDENCIES[number];

export const FOLLOWERS: readonly Follower[] = [...PROJECTIONS, relay];

/** Undefined when a store fails or is too slow. The adapters log their own outages. */
export function probe<Result>(ask: () => Promise<Result>): Promise<Result | undefined> {
  const late = (): Error => new Error('No answer');
  return withDeadline(Promise.resolve().then(ask), PROBE_TIMEOUT_MS, late).catch(() => undefined);
}

export async function pingDependencies(service: Service): Promise<Record<Dependency, boolean>> {
  const answers = await Promise.all(DEPENDENCIES.map((name) => probe(() => service[name].ping().then(() => true))));
  return Object.fromEntries(DEPENDENCIES.map((name, at) => [name, answers[at] === true])) as Record<
    Dependency,
    boolean
  >;
}

export interface Progress {
  name: string;
  rebuilding: boolean;
  /** The age of the first event that it has yet to take: 0 at the head, and undefined when the log cannot say. */
  lagSeconds: number | undefined;
}

async function lagSecondsOf(
  { log, clock }: Service,
  { types }: Follower,
  after: Position,
): Promise<number | undefined> {
  const following = new AbortController();
  return probe(async () => {
    if ((await log.latest(types, after)) === undefined) return 0;
    for await (const { events } of log.follow({ types, after, maxEvents: 1, signal: following.signal })) {
      if (events.length > 0) return Math.max(0, clock.now() - events[0].at) / 1000;
    }
    return undefined;
  }).finally(() => following.abort());
}

/** Undefined when the checkpoints cannot be read. */
export async function readProgress(service: Service): Promise<Progress[] | undefined> {
  const checkpoints = await probe(() => readCheckpoints(service.database.urgent));
  if (!checkpoints) return undefined;
  const reading = FOLLOWERS.map(async (follower) => {
    const checkpoint = checkpoints.get(follower.name);
    return {
      name: follower.name,
      rebuilding: checkpoint !== undefined && checkpoint.position < checkpoint.target,
      lagSeconds: checkpoint && (await lagSecondsOf(service, follower, checkpoint.position)),
    };
  });
  return Promise.all(reading);
}
