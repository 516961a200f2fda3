import { sql as raw } from 'kysely';
import { laneHold } from '../../domain/operations';
import { Instant, Lane, laneName, LANES, NotificationStatus } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { Service } from '../service';

export interface Counter {
  /** The words of its name after the first; `counts.ts` lists them. */
  labels: string[];
  count: number;
}

export type Counters = (kind: 'status' | 'dead' | 'died' | 'event' | 'latency' | 'latencyMs') => Counter[];

export async function readCounters({ database }: Platform): Promise<Counters> {
  const rows = await database.urgent.selectFrom('totals').selectAll().execute();
  const split = rows.map(({ name, count }) => ({ words: name.split(' '), count }));
  return (kind) =>
    split.filter(({ words }) => words[0] === kind).map(({ words, count }) => ({ labels: words.slice(1), count }));
}

const sum = (counters: Counter[]): number => counters.reduce((total, { count }) => total + count, 0);

export type Totals = { at: Instant } & Record<
  'queued' | 'deferred' | 'sent' | 'delivered' | 'bounced' | 'failed' | 'skipped' | 'deadLetters',
  number
>;

export async function readTotals(platform: Platform): Promise<Totals> {
  const counters = await readCounters(platform);
  const of = (...statuses: NotificationStatus[]): number =>
    sum(counters('status').filter(({ labels }) => statuses.includes(labels[1] as NotificationStatus)));
  return {
    at: platform.clock.now(),
    queued: of('QUEUED'),
    deferred: of('DEFERRED'),
    sent: of('SENT', 'DELIVERED', 'BOUNCED'),
    delivered: of('DELIVERED'),
    bounced: of('BOUNCED'),
    failed: of('FAILED'),
    skipped: of('SKIPPED'),
    deadLetters: sum(counters('dead')),
  };
}

export interface LaneView extends Lane {
  name: string;
  paused: boolean;
  depth: number;
  deferred: number;
  oldestAgeSeconds: number | null;
}

export async function readLanes(service: Service): Promise<LaneView[]> {
  const oldest = LANES.map(
    ({ priority, channel }, index) => raw`(select min(waiting_since) from batches
      where priority = ${priority} and channel = ${channel} and waiting_since is not null) as ${raw.id(
      `lane${index}`,
    )}`,
  );
  const [counters, { holds }, { rows }] = await Promise.all([
    readCounters(service),
    service.catalog(),
    raw<Record<string, Instant | null>>`select ${raw.join(oldest)}`.execute(service.database.urgent),
  ]);
  return LANES.map((lane, index) => {
    const name = laneName(lane);
    const of = (status: NotificationStatus): number =>
      sum(counters('status').filter(({ labels }) => labels[0] === name && labels[1] === status));
    const since = rows[0][`lane${index}`];
    const oldestAgeSeconds = since === null ? null : Math.max(0, service.clock.now() - since) / 1000;
    return {
      ...lane,
      name,
      paused: holds.has(laneHold(lane)),
      depth: of('QUEUED'),
      deferred: of('DEFERRED'),
      oldestAgeSeconds,
    };
  });
}
