import { queryPostgres } from '../support/services-servers';

/** One notification as the log tells it. */
export interface Entry {
  id: string;
  recipientId: string;
  category: string;
  jobId?: string;
  /** Absent while it waits. */
  status?: string;
  reason?: string;
  attempts: number;
}

const FINAL = ['Sent', 'Failed', 'Skipped', 'Expired', 'Cancelled', 'Digested'];

/** Reads the events with none of the product's code, so that a fault there cannot hide itself. */
export async function readLedger(databaseUrl: string) {
  const rows = await queryPostgres(
    databaseUrl,
    `select stream, type, data from events where stream like 'batch-%' order by position`,
  );
  const entries = new Map<string, Entry>();
  for (const { stream, type, data } of rows) {
    const { recipients = [], items = [], category, job, reason } = JSON.parse(data);
    const idOf = (item: number) => `${stream.slice('batch-'.length)}_${item}`;
    recipients.forEach((recipientId: string, item: number) =>
      entries.set(idOf(item), { id: idOf(item), recipientId, category, jobId: job?.id, attempts: 0 }),
    );
    for (const item of items) {
      const entry = entries.get(idOf(item))!;
      Object.assign(entry, { status: FINAL.includes(type) ? type.toUpperCase() : undefined, reason });
      if (type === 'Attempted') entry.attempts++;
    }
  }
  return entries;
}
