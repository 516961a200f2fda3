import { pause } from '../platform/clock';
import { decode } from '../platform/journal';
import { childController, lead } from '../platform/leadership';
import { Page } from '../platform/log/event-log';
import { Platform, poolOf } from '../platform/platform';
import { Sql } from '../platform/sql/database';
import { isUnavailable } from '../platform/sql/errors';
import { CheckpointRow } from '../platform/sql/tables';
import { PROJECTED } from './checkpoints';
import { Projection } from './projection';

/** Announces that a rebuild has emptied the read models. */
export const RESET = 'reset';
const RESET_POLL_MS = 5000;
const REST_MS_PER_EVENT = 0.5;
const LONGEST_REST_MS = 500;

export function readCheckpoint(sql: Sql, name: string): Promise<CheckpointRow> {
  return sql.selectFrom('checkpoints').selectAll().where('name', '=', name).executeTakeFirstOrThrow();
}

/** Moves `checkpoint` past a page, unless another process or a rebuild has moved it. */
export async function advanceCheckpoint(
  sql: Sql,
  checkpoint: CheckpointRow,
  { events, through }: Page,
): Promise<boolean> {
  const last = events[events.length - 1];
  const moved = await sql
    .updateTable('checkpoints')
    .set({ position: through, ...(last && { event_position: last.position, event_id: last.id }) })
    .where('name', '=', checkpoint.name)
    .where('position', '=', checkpoint.position)
    .where('generation', '=', checkpoint.generation)
    .returning('name')
    .execute();
  checkpoint.position = through;
  return moved.length > 0;
}

/** Aborts when the checkpoint is reset, which a follower would otherwise notice only at its next event. */
function untilReset(platform: Platform, { name, generation }: CheckpointRow, signal: AbortSignal): AbortController {
  const run = childController(signal);
  const look = (): void =>
    void readCheckpoint(platform.database.bulk, name).then(
      (stored) => stored.generation === generation || run.abort(),
      () => undefined,
    );
  const polling = setInterval(look, RESET_POLL_MS).unref();
  const stopListening = platform.coordination.listen(RESET, look);
  run.signal.addEventListener('abort', () => {
    clearInterval(polling);
    stopListening();
  });
  return run;
}

/** The more events arrive, the more of a row's share one write after a longer rest. */
function restAfter({ events }: Page, leastMs: number): number {
  return Math.max(leastMs, Math.min(events.length * REST_MS_PER_EVENT, LONGEST_REST_MS));
}

/** Keeps a read model up to date until `signal` aborts. An event that cannot be applied stops it and is never skipped. */
export function runProjection(platform: Platform, projection: Projection, signal: AbortSignal): Promise<void> {
  const { name, types, bulk } = projection;
  const sql = poolOf(platform, bulk !== undefined);
  /** After a fault, events are taken singly up to here, so that the report names the one at fault. */
  let suspectUntil = '';

  return lead(platform, `projection:${name}`, signal, async (term) => {
    const checkpoint = await readCheckpoint(sql, name);
    const apply = projection.start(platform);
    const run = untilReset(platform, checkpoint, term);
    const careful = checkpoint.position < suspectUntil;
    const maxEvents = careful ? 1 : bulk?.maxEvents ?? 500;

    async function commit(page: Page): Promise<boolean> {
      if (page.events.length === 0) return advanceCheckpoint(sql, checkpoint, page);
      try {
        return await sql.transaction().execute(async (transaction) => {
          if (!(await advanceCheckpoint(transaction, checkpoint, page))) return false;
          await apply(
            transaction,
            page.events.map((stored) => decode(stored)),
          );
          return true;
        });
      } catch (error) {
        if (isUnavailable(error)) throw error;
        suspectUntil = page.through > suspectUntil ? page.through : suspectUntil;
        const [{ stream, revision, type }] = page.events;
        if (page.events.length === 1) {
          platform.logger.error(
            { projection: name, stream, revision, type },
            'An event cannot be applied; the read model waits at it',
          );
        }
        throw error;
      }
    }

    try {
      for await (const page of platform.log.follow({
        types,
        after: checkpoint.position,
        maxEvents,
        bulk: !!bulk,
        signal: run.signal,
      })) {
        if (!(await commit(page))) return;
        if (page.events.length === 0) continue;
        platform.coordination.signal(PROJECTED, `${name} ${page.through}`);
        if (careful && page.through >= suspectUntil) return;
        const behind = page.events.length === maxEvents || checkpoint.position < checkpoint.target;
        if (bulk && !careful && !behind) await pause(restAfter(page, bulk.restMs), run.signal);
      }
    } finally {
      run.abort();
    }
  });
}
