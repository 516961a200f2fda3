import { Position, START } from '../platform/log/event-log';
import { Platform } from '../platform/platform';
import { Sql } from '../platform/sql/database';
import { PROJECTIONS } from './all';
import { readCheckpoints, strayCheckpoints } from './checkpoints';
import { RESET } from './runner';

/**
 * Empties every read model, for projectors to fill again. Each checkpoint gets a target, and nothing is sent until all
 * have reached theirs, whichever process dies meanwhile. The relay and the keys are left alone.
 */
export async function resetReadModels({ database, log, coordination }: Platform): Promise<void> {
  const targets = await Promise.all(PROJECTIONS.map(({ types }) => log.latest(types, START)));
  // After a log is restored from an earlier time, checkpoints lie past its end and mean nothing.
  const stray = await strayCheckpoints({ database, log });
  await database.bulk.transaction().execute(async (sql) => {
    for (const [index, { name }] of PROJECTIONS.entries()) {
      const own = sql.updateTable('checkpoints').where('name', '=', name);
      // This waits for a page in progress, whose events may be newer than the target and already acknowledged.
      const before = await own.set({ name }).returningAll().executeTakeFirstOrThrow();
      const head = targets[index] ?? START;
      const target = before.event_position > head && !stray.includes(name) ? before.event_position : head;
      await own
        .set({ position: START, event_position: START, event_id: '', target, generation: before.generation + 1 })
        .execute();
    }
    // The relay may skip what it has missed, since the scheduler finds every batch that still waits.
    const end = targets.reduce<Position>(
      (latest, position) => (position && position > latest ? position : latest),
      START,
    );
    for (const name of stray.filter((follower) => !PROJECTIONS.some((projection) => projection.name === follower))) {
      await sql
        .updateTable('checkpoints')
        .set({ position: end, event_position: START, event_id: '' })
        .where('name', '=', name)
        .execute();
    }
    await database.dialect.truncate(
      sql,
      PROJECTIONS.flatMap(({ tables }) => tables),
    );
  });
  coordination.signal(RESET, '');
}

/** The read models that have yet to reach their target. */
export async function stillRebuilding(sql: Sql): Promise<string[]> {
  const checkpoints = await readCheckpoints(sql);
  return [...checkpoints.values()].filter(({ position, target }) => position < target).map(({ name }) => name);
}
