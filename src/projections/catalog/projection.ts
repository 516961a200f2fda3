import { CONTROL_AFTER } from '../../domain/campaign';
import { STAFF_EVENTS, StaffEvent } from '../../domain/events';
import { Positioned } from '../../platform/journal';
import { Sql } from '../../platform/sql/database';
import { Projection } from '../projection';

async function saveDefinition(sql: Sql, table: 'layouts' | 'categories', thing: { id: string }): Promise<unknown> {
  const definition = JSON.stringify(thing);
  return sql
    .insertInto(table)
    .values({ id: thing.id, definition })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ definition }))
    .execute();
}

async function applyOne(sql: Sql, { event, at, actor, position }: Positioned<StaffEvent>): Promise<unknown> {
  switch (event.type) {
    case 'TemplateCreated':
    case 'TemplateRevised': {
      const { id, version } = event.template;
      await sql
        .insertInto('templates')
        .values({ id, version, definition: JSON.stringify(event.template), created_at: at, actor })
        .execute();
      return sql
        .insertInto('template_heads')
        .values({ id, version, archived: 0 })
        .onConflict((conflict) => conflict.column('id').doUpdateSet({ version }))
        .execute();
    }
    case 'TemplateArchived':
    case 'TemplateRestored': {
      const archived = Number(event.type === 'TemplateArchived');
      return sql.updateTable('template_heads').set({ archived }).where('id', '=', event.templateId).execute();
    }
    case 'LayoutSaved':
      return saveDefinition(sql, 'layouts', event.layout);
    case 'CategorySaved':
      return saveDefinition(sql, 'categories', event.category);
    case 'JobLaunched': {
      const { jobId: id, campaignId: campaign_id, plan } = event;
      return sql
        .insertInto('jobs')
        .values({ id, campaign_id, position, plan: JSON.stringify(plan), control: 'ACTIVE', launched_at: at, actor })
        .execute();
    }
    case 'JobPaused':
    case 'JobResumed':
    case 'JobCancelled': {
      const change = {
        control: CONTROL_AFTER[event.type],
        pause_reason: event.type === 'JobPaused' ? event.reason : null,
        ...(event.type === 'JobResumed' && { resumed_at: at }),
      };
      return sql.updateTable('jobs').set(change).where('id', '=', event.jobId).execute();
    }
    case 'ApiKeyCreated': {
      const { keyId: id, name, role, hash, ratePerSecond = null } = event;
      return sql
        .insertInto('api_keys')
        .values({ id, name, role, hash, rate_per_second: ratePerSecond, created_at: at })
        .execute();
    }
    case 'ApiKeyRevoked':
      return sql.updateTable('api_keys').set({ revoked_at: at }).where('id', '=', event.keyId).execute();
    case 'Held':
      return sql
        .insertInto('holds')
        .values({ subject: event.subject, at, actor, reason: event.reason ?? null })
        .execute();
    case 'Released':
      return sql.deleteFrom('holds').where('subject', '=', event.subject).execute();
    default:
      return undefined;
  }
}

/** What staff define: small, seldom changed, and read by every request and every pass through the gate. */
export const catalog: Projection<StaffEvent> = {
  name: 'catalog',
  types: STAFF_EVENTS,
  tables: ['templates', 'template_heads', 'layouts', 'categories', 'jobs', 'api_keys', 'holds'],
  start: () => async (sql, events) => {
    for (const recorded of events) await applyOne(sql, recorded);
  },
};
