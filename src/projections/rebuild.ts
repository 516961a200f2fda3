import { START } from '../platform/log/event-log';
import { Platform } from '../platform/platform';
import { PROJECTIONS } from './all';
import { readCheckpoints } from './checkpoints';
import { RESET } from './runner';

/**
 * Empties every read model, for projectors to fill again. Each checkpoint gets a target, and nothing is sent until all
 * have reached theirs, whichever process dies meanwhile. The relay and the keys are left alone.
 */
export async function resetReadModels({ database, log, coordination }: Platform): Promise<void> {
  const targets = await Promise.all(PROJECTIONS.map(({ types }) => log.latest(types, START)));
  await database.bulk.transaction().execute(async (sql) => {
    for (const [index, { name }] of PROJECTIONS.entries()) {
      const own = sql.updateTable('checkpoints').where('name', '=', name);
      // This waits for a page in progress, whose events may be newer than the target and already acknowledged.
      const before = await own.set({ name }).returningAll().executeTakeFirstOrThrow();
      const head = targets[index] ?? START;
      const target = before.event_position > head ? before.event_position : head;
      await own
        .set({ position: START, event_position: START, event_id: '', target, generation: before.generation + 1 })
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
export async function stillRebuilding({ database }: Pick<Platform, 'database'>): Promise<string[]> {
  const checkpoints = await readCheckpoints(database.urgent);
  return [...checkpoints.values()].filter(({ position, target }) => position < target).map(({ name }) => name);
}
