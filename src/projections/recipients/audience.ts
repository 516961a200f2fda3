import { RawBuilder, sql } from 'kysely';
import { Audience } from '../../domain/filter';
import { Platform } from '../../platform/platform';
import { audienceSql } from './filter-sql';

/** No statement looks at more recipients than this, however selective the filter, so none holds up other work. */
const SLICE_ROWS = 5000;
/** An estimate counts this many slices in full, and then one in every so many. */
const ESTIMATE_STRIDE = 20;

interface Slice {
  within: RawBuilder<boolean>;
  /** Absent for the last slice. */
  end?: string;
}

async function sliceAfter({ database }: Platform, after: string): Promise<Slice> {
  const boundary = database.replica.selectFrom('recipients').select('id').where('id', '>', after).orderBy('id');
  const end = (
    await boundary
      .limit(1)
      .offset(SLICE_ROWS - 1)
      .executeTakeFirst()
  )?.id;
  return { within: end === undefined ? sql`id > ${after}` : sql`id > ${after} and id <= ${end}`, end };
}

export interface AudiencePage {
  ids: string[];
  cursor: string;
  last: boolean;
}

export async function scanAudience(
  platform: Platform,
  audience: Audience,
  after: string,
  size: number,
): Promise<AudiencePage> {
  const { dialect, replica } = platform.database;
  const matches = audienceSql(dialect, audience, platform.clock.now());
  const ids: string[] = [];
  for (let cursor = after; ; ) {
    const unfiltered = audience.filter.length === 0 && !audience.anyOf?.length;
    const { within, end } = unfiltered
      ? { within: sql<boolean>`id > ${cursor}`, end: undefined }
      : await sliceAfter(platform, cursor);
    const query = replica.selectFrom('recipients').select('id').where(within).where(matches).orderBy('id');
    for (const { id } of await query.limit(size - ids.length).execute()) ids.push(id);
    if (ids.length === size) return { ids, cursor: ids[size - 1], last: false };
    if (end === undefined) return { ids, cursor: ids[ids.length - 1] ?? cursor, last: true };
    cursor = end;
  }
}

export interface AudienceCount {
  total: number;
  withoutEmail: number;
  withoutPhone: number;
  withoutDevice: number;
  withoutTimeZone: number;
}

async function countSlice(platform: Platform, audience: Audience, { within }: Slice): Promise<AudienceCount> {
  const { dialect, replica } = platform.database;
  const owners = sql`select recipient_id from (select recipient_id as id, recipient_id from devices) as devices where ${within}`;
  const { rows } = await sql<AudienceCount>`
    select count(*) as total, count(*) - count(email) as "withoutEmail", count(*) - count(phone) as "withoutPhone",
      count(case when id not in (${owners}) then 1 end) as "withoutDevice", count(*) - count(time_zone) as "withoutTimeZone"
    from recipients where ${within} and ${audienceSql(dialect, audience, platform.clock.now())}`.execute(replica);
  return rows[0];
}

async function* slices(platform: Platform): AsyncIterable<Slice> {
  for (let after: string | undefined = ''; after !== undefined; ) {
    const slice: Slice = await sliceAfter(platform, after);
    yield slice;
    after = slice.end;
  }
}

export async function countAudience(platform: Platform, audience: Audience): Promise<AudienceCount> {
  const sum = { total: 0, withoutEmail: 0, withoutPhone: 0, withoutDevice: 0, withoutTimeZone: 0 };
  for await (const slice of slices(platform)) {
    const counts = await countSlice(platform, audience, slice);
    for (const name of Object.keys(sum) as (keyof AudienceCount)[]) sum[name] += counts[name];
  }
  return sum;
}

/** Exact among the first 100,000 recipients, and sampled beyond them. */
export async function estimateAudience(platform: Platform, audience: Audience): Promise<number> {
  let [index, estimate, latest] = [0, 0, 0];
  for await (const slice of slices(platform)) {
    const counted = index < ESTIMATE_STRIDE || index % ESTIMATE_STRIDE === 0 || slice.end === undefined;
    if (counted) latest = (await countSlice(platform, audience, slice)).total;
    estimate += latest;
    index += 1;
  }
  return estimate;
}
