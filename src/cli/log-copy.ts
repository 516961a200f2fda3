import { isDeepStrictEqual } from 'node:util';
import { sql as raw } from 'kysely';
import { ALL_EVENTS } from '../domain/events';
import { EventLog, Position, PositionedEvent, START } from '../platform/log/event-log';
import { readAll } from '../platform/log/read-all';
import { requireOffset } from '../platform/log/sql-access';
import { Platform } from '../platform/platform';
import { Database } from '../platform/sql/database';
import { bulkWriter } from '../platform/sql/writes';

type Store = Pick<Platform, 'database' | 'log'>;
export type Writer = (events: PositionedEvent[]) => Promise<void>;

const KEYS_PER_STEP = 5000;

const keyRows = bulkWriter('recipient_keys', ['recipient_id'], { recipient_id: 'text', tag: 'text', wrapped: 'text' });
const eventRows = bulkWriter('events', ['position'], {
  ...{ position: 'bigint', at: 'bigint', revision: 'integer', schema_version: 'integer' },
  ...{ id: 'text', stream: 'text', type: 'text', actor: 'text', data: 'text' },
} as const);

/** Into a SQL log, a page at a time and at the same positions. */
export function rowWriter({ bulk, dialect }: Database): Writer {
  return (events) =>
    bulk.transaction().execute(async (sql) => {
      const rows = events.map(({ position, schemaVersion, data, ...same }) => ({
        ...same,
        position: requireOffset(position),
        schema_version: schemaVersion,
        data: JSON.stringify(data),
      }));
      await eventRows.insert(sql, dialect, rows);
      await sql
        .updateTable('log_head')
        .set({ position: rows[rows.length - 1].position })
        .execute();
    });
}

/** One append after another, since EventStoreDB promises no order among those that are under way together. */
export function appendingWriter(log: EventLog): Writer {
  return async (events) => {
    for (const { stream, revision, id, type, schemaVersion, at, actor, data } of events) {
      const envelope = { id, type, schemaVersion, at, actor, data };
      const result = await log.append({ stream, expectedRevision: revision - 1, events: [envelope], bulk: true });
      if (result.conflict) throw new Error(`The target already has a stream ${stream}. Give it an empty one.`);
    }
  };
}

async function* eachEvent(log: EventLog): AsyncGenerator<PositionedEvent, void, undefined> {
  for await (const events of readAll(log, ALL_EVENTS)) yield* events;
}

interface Walk {
  /** An event that both have. */
  onSame?(original: PositionedEvent, copy: PositionedEvent): void;
  /** Events past the end of the target. */
  onMissing: Writer;
}

/** Reads both logs side by side, and refuses a target that is anything but the source's beginning. */
async function walk(source: EventLog, target: EventLog, { onSame, onMissing }: Walk): Promise<void> {
  const foreign = new Error('The target holds events that the source does not. Give it an empty one.');
  const copies = eachEvent(target);
  try {
    for await (const events of readAll(source, ALL_EVENTS)) {
      for (const [index, original] of events.entries()) {
        const { value: copy } = await copies.next();
        if (!copy) {
          await onMissing(events.slice(index));
          break;
        }
        if (!isDeepStrictEqual({ ...copy, position: original.position }, original)) throw foreign;
        onSame?.(original, copy);
      }
    }
    if (!(await copies.next()).done) throw foreign;
  } finally {
    await copies.return(undefined);
  }
}

/** Takes up where an earlier copy stopped. */
export function copyEvents(source: EventLog, target: EventLog, write: Writer): Promise<void> {
  return walk(source, target, { onMissing: write });
}

export async function countEvents({ bulk }: Database): Promise<number> {
  return (await raw<{ count: number }>`select count(*) as count from events`.execute(bulk)).rows[0].count;
}

/** Compares every event with its copy, and gives the places in the target that match `positions` of the source. */
export async function verifyEvents(source: Store, target: EventLog, positions: Position[]): Promise<Position[]> {
  const places = positions.map(() => START);
  let compared = 0;
  await walk(source.log, target, {
    onSame(original, copy) {
      compared += 1;
      positions.forEach((position, index) => original.position <= position && (places[index] = copy.position));
    },
    onMissing: () =>
      Promise.reject(new Error('The source was written during the copy. Stop that, and run this again.')),
  });
  const held = await countEvents(source.database);
  if (compared !== held)
    throw new Error(`The source has ${held} events, of which this release knows ${compared}. Upgrade Tidings.`);
  return places;
}

/** Makes the target's recipient keys the same as the source's, which may have erased some since an earlier copy. */
export async function copyRecipientKeys(source: Database, target: Database): Promise<void> {
  for (let after = ''; ; ) {
    const pageOf = ({ bulk }: Database): Promise<{ recipient_id: string; tag: string; wrapped: string }[]> =>
      bulk
        .selectFrom('recipient_keys')
        .selectAll()
        .where('recipient_id', '>', after)
        .orderBy('recipient_id')
        .limit(KEYS_PER_STEP)
        .execute();
    const rows = await pageOf(source);
    const last = rows[KEYS_PER_STEP - 1]?.recipient_id;
    await target.bulk.transaction().execute(async (sql) => {
      const rest = sql.deleteFrom('recipient_keys').where('recipient_id', '>', after);
      await (last === undefined ? rest : rest.where('recipient_id', '<=', last)).execute();
      await keyRows.insert(sql, target.dialect, rows);
    });
    if (!isDeepStrictEqual(await pageOf(target), rows)) throw new Error('The keys changed during the copy.');
    if (last === undefined) return;
    after = last;
  }
}
