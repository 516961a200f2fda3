import LruCache from 'lru-cache';
import { Job } from '../../domain/campaign';
import { Category, DEFAULT_CATEGORIES } from '../../domain/category';
import { Refusal } from '../../domain/refusal';
import { shared } from '../../platform/coalesce';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { ApiKeyRow } from '../../platform/sql/tables';
import { readCheckpoints } from '../checkpoints';
import { findTemplate, jobOfRow, StoredTemplate } from './queries';

export interface Catalog {
  /** A read model is being rebuilt, so nothing may be sent, scanned or scheduled. */
  rebuilding: boolean;
  /** Changes with each rebuild. */
  generation: number;
  categories: ReadonlyMap<string, Category>;
  holds: ReadonlySet<string>;
  template(id: string, version?: number): Promise<StoredTemplate | undefined>;
  job(id: string): Promise<Job | undefined>;
  apiKey(hash: string): Promise<ApiKeyRow | undefined>;
}

type Contents = Omit<Catalog, 'rebuilding' | 'generation'>;

/** Requests are answered from these, so they are refused rather than answered wrongly while these are rebuilt. */
const NEEDED_FOR_REQUESTS = ['catalog', 'recipients', 'suppressions'];

async function loadContents(sql: Sql): Promise<Contents> {
  const saved = await sql.selectFrom('categories').select('definition').orderBy('id').execute();
  const holds = await sql.selectFrom('holds').select('subject').execute();
  const categories: Category[] = [...DEFAULT_CATEGORIES, ...saved.map(({ definition }) => JSON.parse(definition))];
  const lookups = new LruCache<string, Promise<unknown>>({ max: 500 });

  function once<Found>(key: string, look: () => Promise<Found>): Promise<Found> {
    let found = lookups.get(key);
    if (!found) {
      lookups.set(key, (found = look()));
      found.catch(() => lookups.delete(key));
    }
    return found as Promise<Found>;
  }

  return {
    categories: new Map(categories.map((category) => [category.id, category])),
    holds: new Set(holds.map(({ subject }) => subject)),
    template: (id, version) => once(`template ${version} ${id}`, () => findTemplate(sql, id, version)),
    job: (id) =>
      once(
        `job ${id}`,
        async () => (await sql.selectFrom('jobs').selectAll().where('id', '=', id).execute()).map(jobOfRow)[0],
      ),
    apiKey: (hash) =>
      once(`key ${hash}`, () => sql.selectFrom('api_keys').selectAll().where('hash', '=', hash).executeTakeFirst()),
  };
}

/** One small query shows whether the catalog has changed, so it is both cached and always fresh. */
export function createCatalogReader({ database }: Platform): (bulk?: boolean) => Promise<Catalog> {
  function readerOn(sql: Sql): () => Promise<Catalog> {
    let cached: { version: string; contents: Contents } | undefined;
    return shared(async () => {
      const checkpoints = await readCheckpoints(sql);
      const behind = [...checkpoints.values()].filter(({ position, target }) => position < target);
      if (behind.some(({ name }) => NEEDED_FOR_REQUESTS.includes(name))) {
        throw new Refusal('UNAVAILABLE', 'The read models are being rebuilt. Try again shortly.');
      }
      const { generation = 0, event_position } = checkpoints.get('catalog') ?? {};
      const version = `${generation} ${event_position}`;
      if (cached?.version !== version) cached = { version, contents: await loadContents(sql) };
      return { ...cached.contents, rebuilding: behind.length > 0, generation };
    });
  }
  const [urgent, bulk] = [readerOn(database.urgent), readerOn(database.bulk)];
  return (forBulk) => (forBulk ? bulk() : urgent());
}
