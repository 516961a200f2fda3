import { Job } from '../../domain/campaign';
import { Layout, Template } from '../../domain/template';
import { Instant, Role } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { JobRow } from '../../platform/sql/tables';
import { connection, Connection, Paging, readCursor, textCursor } from '../paging';

export interface StoredTemplate extends Template {
  archived: boolean;
  latestVersion: number;
  createdAt: Instant;
  createdBy: string;
}

export interface ApiKey {
  id: string;
  name: string;
  role: Role;
  ratePerSecond: number | null;
  createdAt: Instant;
  revokedAt: Instant | null;
}

interface TemplateSearch {
  id?: string;
  version?: number;
  includeArchived: boolean;
  afterId?: string;
  limit: number;
}

async function searchTemplates(
  sql: Sql,
  { id, version, includeArchived, afterId, limit }: TemplateSearch,
): Promise<StoredTemplate[]> {
  let query = sql
    .selectFrom('template_heads as head')
    .innerJoin('templates', 'templates.id', 'head.id')
    .select(['definition', 'created_at', 'actor', 'archived', 'head.version as latest']);
  query =
    version === undefined
      ? query.whereRef('templates.version', '=', 'head.version')
      : query.where('templates.version', '=', version);
  if (id !== undefined) query = query.where('head.id', '=', id);
  if (afterId !== undefined) query = query.where('head.id', '>', afterId);
  if (!includeArchived) query = query.where('archived', '=', 0);
  const rows = await query.orderBy('head.id').limit(limit).execute();
  return rows.map((row) => ({
    ...JSON.parse(row.definition),
    archived: row.archived === 1,
    latestVersion: row.latest,
    createdAt: row.created_at,
    createdBy: row.actor,
  }));
}

export async function findTemplate(sql: Sql, id: string, version?: number): Promise<StoredTemplate | undefined> {
  return (await searchTemplates(sql, { id, version, includeArchived: true, limit: 1 }))[0];
}

export async function listTemplates(
  { database }: Platform,
  includeArchived: boolean,
  paging: Paging,
): Promise<Connection<StoredTemplate>> {
  const afterId = readCursor(paging, textCursor);
  const templates = await searchTemplates(database.urgent, { includeArchived, afterId, limit: paging.first + 1 });
  return connection(
    templates,
    paging,
    ({ id }) => id,
    (template) => template,
  );
}

/** Those whose latest version has this layout, archived or not. */
export async function templatesWithLayout({ database }: Platform, layoutId: string): Promise<StoredTemplate[]> {
  const all = await searchTemplates(database.bulk, { includeArchived: true, limit: Number.MAX_SAFE_INTEGER });
  return all.filter(({ layout }) => layout?.id === layoutId);
}

export async function listLayouts({ database }: Platform, id?: string): Promise<Layout[]> {
  const all = database.urgent.selectFrom('layouts').select('definition').orderBy('id');
  const rows = await (id === undefined ? all : all.where('id', '=', id)).execute();
  return rows.map(({ definition }) => JSON.parse(definition));
}

export function listApiKeys({ database }: Platform): Promise<ApiKey[]> {
  return database.urgent
    .selectFrom('api_keys')
    .select([
      'id',
      'name',
      'role',
      'rate_per_second as ratePerSecond',
      'created_at as createdAt',
      'revoked_at as revokedAt',
    ])
    .orderBy('created_at')
    .execute();
}

export function jobOfRow(row: JobRow): Job {
  return {
    id: row.id,
    campaignId: row.campaign_id,
    plan: JSON.parse(row.plan),
    control: row.control,
    pauseReason: row.pause_reason,
    launchedAt: row.launched_at,
    launchedBy: row.actor,
    resumedAt: row.resumed_at,
  };
}
