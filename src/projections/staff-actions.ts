import { STAFF_EVENTS, StaffEvent } from '../domain/events';
import { RecipientEvent, recipientOfStream } from '../domain/recipient';
import { SuppressionEvent } from '../domain/suppression';
import { Positioned } from '../platform/journal';
import { bulkWriter } from '../platform/sql/writes';
import { HistoryEntry, isoOf } from './history/entries';
import { connection, Connection, Paging, readCursor, textCursor } from './paging';
import { Projection } from './projection';
import { Service } from './service';

type Action = StaffEvent | Extract<RecipientEvent, { type: 'Erased' }> | SuppressionEvent;

const actions = bulkWriter('staff_actions', ['position'], {
  position: 'text',
  type: 'text',
  at: 'bigint',
  actor: 'text',
  details: 'text',
});

/** Leaves out sources, hashes and whatever is sealed. */
function detailsOf({ event, stream }: Positioned<Action>): object {
  if ('template' in event)
    return { templateId: event.template.id, version: event.template.version, category: event.template.category };
  if (event.type === 'LayoutSaved') return { layoutId: event.layout.id, version: event.layout.version };
  if (event.type === 'JobLaunched') {
    const { sealed, startsAt, expiresAt, ...plan } = event.plan;
    return {
      jobId: event.jobId,
      campaignId: event.campaignId,
      ...plan,
      startsAt: isoOf(startsAt),
      expiresAt: isoOf(expiresAt),
    };
  }
  if (event.type === 'Erased') return { recipientId: recipientOfStream(stream) };
  if ('channel' in event) return { suppressionId: event.hash, channel: event.channel };
  return { ...event, type: undefined, hash: undefined };
}

export const staffActions: Projection<Action> = {
  name: 'staff-actions',
  types: [...STAFF_EVENTS, 'Erased', 'SuppressionLifted'],
  tables: ['staff_actions'],
  start:
    ({ database }) =>
    (sql, events) => {
      const rows = events.map((recorded) => {
        const { position, event, at, actor } = recorded;
        return { position, type: event.type, at, actor, details: JSON.stringify(detailsOf(recorded)) };
      });
      return actions.insert(sql, database.dialect, rows);
    },
};

export async function listStaffActions(
  service: Service,
  type: string | null | undefined,
  paging: Paging,
): Promise<Connection<HistoryEntry>> {
  const before = readCursor(paging, textCursor);
  await service.caughtUp(staffActions);
  let query = service.database.urgent.selectFrom('staff_actions').selectAll();
  if (before !== undefined) query = query.where('position', '<', before);
  if (type != null) query = query.where('type', '=', type);
  const rows = await query
    .orderBy('position', 'desc')
    .limit(paging.first + 1)
    .execute();
  return connection(
    rows,
    paging,
    ({ position }) => position,
    (row) => ({ type: row.type, at: row.at, actor: row.actor, details: JSON.parse(row.details) }),
  );
}
