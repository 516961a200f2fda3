import { setTimeout as delay } from 'node:timers/promises';
import { groupBy } from '../../src/platform/collections';
import { PROJECTIONS } from '../../src/projections/all';
import { addressOf, Channel, readJob, recipientOf } from '../operations/audience';
import { Env, run } from '../operations/processes';
import { Client } from '../support/client';
import { queryPostgres } from '../support/services-servers';
import { Entry } from './ledger';
import { Providers } from './providers';
import { Single } from './singles';

export interface Trial {
  api: Client;
  env: Env & { DATABASE_URL: string };
  providers: Providers;
  ledger: Map<string, Entry>;
  singles: Single[];
  campaign: { jobId: string; channel: Channel; recipients: number };
  outage: boolean;
  violate(rule: string, example: string): void;
}

const RESENDING = ['security', 'transactional'];
/** Two of the scheduler's ticks. */
const QUIET_MS = 2000;

async function flaggedAttempts({ graphql }: Client, { id, recipientId }: Entry) {
  const query = 'query($id: ID!) { history(recipientId: $id) { nodes { type notificationId details } } }';
  const { history } = await graphql(query, { id: recipientId });
  return history.nodes.filter(
    (node: any) => node.type === 'Attempted' && node.notificationId === id && node.details.possibleDuplicate,
  ).length;
}

/** Holds the providers' record against the log. Every notification has a recipient and an address of its own. */
export async function checkArrivals({ api, providers, ledger, singles, campaign, outage, violate }: Trial) {
  const byRecipient = groupBy([...ledger.values()], ({ recipientId }) => recipientId);
  const audience = [...Array(campaign.recipients).keys()].map((number) => ({
    recipientId: recipientOf(number),
    to: addressOf(campaign.channel, number),
  }));
  const asked: { recipientId: string; to: string; maxAgeSeconds?: number }[] = [
    ...audience,
    ...singles.map(({ input }) => input),
  ];
  let flaggedRepeats = 0;

  for (const { input, notificationId, problem } of singles) {
    if (problem) violate('a send was refused for good', problem);
    else if (ledger.get(notificationId!)?.recipientId !== input.recipientId)
      violate('an acknowledged send is not in the log', notificationId!);
  }
  for (const { recipientId, to, maxAgeSeconds } of asked) {
    const entries = byRecipient.get(recipientId) ?? [];
    if (entries.length !== 1) {
      violate('a recipient has not exactly one notification', `${recipientId} has ${entries.length}`);
      continue;
    }
    const [entry] = entries;
    const { id, status, reason, attempts, category } = entry;
    const arrived = providers.arrivals.get(to) ?? 0;
    const example = `${id} (${category}) is ${status ?? 'waiting'} ${reason ?? ''} and arrived ${arrived} times`;
    const expiredAsAsked = status === 'EXPIRED' && maxAgeSeconds !== undefined;

    if (status === undefined) violate('a notification is not final', example);
    else if (status === 'SENT' && arrived === 0) violate('a SENT message never arrived', example);
    else if (status !== 'SENT' && reason !== 'OUTCOME_UNKNOWN' && arrived > 0)
      violate('a message arrived, yet is recorded as not sent', example);
    else if (status !== 'SENT' && !expiredAsAsked && (outage || status !== 'FAILED'))
      violate('a message was given up without cause', example);

    if (arrived <= 1) continue;
    if (!RESENDING.includes(category)) violate(`a ${category} message arrived twice`, example);
    else if (arrived > attempts || arrived - 1 > (await flaggedAttempts(api, entry)))
      violate('a repeat is not flagged in its history', example);
    else flaggedRepeats += arrived - 1;
  }
  const addresses = new Set(asked.map(({ to }) => to));
  for (const to of providers.arrivals.keys()) if (!addresses.has(to)) violate('a message nobody asked for arrived', to);
  if (outage && ![...ledger.values()].some(({ status }) => status === 'EXPIRED'))
    violate('nothing expired while every provider was down', 'no EXPIRED notification');
  return flaggedRepeats;
}

/** The rows agree with the log, and the job's counts with the rows. */
export async function checkCounts({ api, env, ledger, campaign, violate }: Trial) {
  const rows = await queryPostgres(
    env.DATABASE_URL,
    `select id || '_' || item as id, job_id, status from deliveries join batches on seq = batch`,
  );
  if (rows.length !== ledger.size) violate('the rows differ from the log', `${rows.length} for ${ledger.size}`);
  for (const { id, status } of rows) {
    const logged = ledger.get(id)?.status;
    if (logged !== status) violate('the rows differ from the log', `${id} is ${status}, and ${logged} in the log`);
  }
  const job = await readJob(api, campaign.jobId);
  const own = rows.filter(({ job_id }) => job_id === campaign.jobId);
  const finals = ['sent', 'failed', 'skipped', 'digested', 'expired', 'cancelled'];
  const equal = (what: string, found: unknown, expected: unknown) =>
    found === expected || violate("the job's counts are wrong", `${what} is ${found}, not ${expected}`);
  for (const name of [...finals, 'queued', 'deferred'])
    equal(name, job[name], own.filter(({ status }) => status === name.toUpperCase()).length);
  equal('status', job.status, 'COMPLETED');
  equal('scanned', job.scanned, campaign.recipients);
  equal('enqueued', job.enqueued, own.length);
  equal('enqueued + skippedDuplicate', job.enqueued + job.skippedDuplicate, job.scanned);
  const settled = finals.reduce((sum, name) => sum + job[name], 0);
  equal('the sum of the final counts', settled, job.enqueued);
}

/** How the tables that are not compared as they stand are read. */
const VIEWS: Record<string, string> = {
  job_progress: 'select job_id, progress::jsonb, settled_at from job_progress',
};

/** With every role still running, so that anything that the rebuild queued would be sent. */
export async function checkRebuild({ env, providers, violate }: Trial) {
  const query = (text: string) => queryPostgres(env.DATABASE_URL, text);
  const activity = async () => `${providers.requests()} requests, ${(await query('table log_head'))[0].position} bytes`;
  const tables = PROJECTIONS.flatMap((projection) => projection.tables);
  const view = (table: string) => `(${VIEWS[table] ?? `table ${table}`})`;
  await query(tables.map((table) => `create unlogged table earlier_${table} as ${view(table)}`).join(';'));
  const before = await activity();

  const { code, stderr } = await run(['rebuild'], env);
  if (code !== 0) return violate('the rebuild failed', stderr);
  const quiet = delay(QUIET_MS);
  for (const table of tables) {
    const [earlier, now] = [`(table earlier_${table})`, view(table)];
    const differing = await query(
      `(${earlier} except all ${now} limit 1) union all (${now} except all ${earlier} limit 1)`,
    );
    if (differing.length > 0) violate(`the rebuild changed ${table}`, JSON.stringify(differing));
  }
  await quiet;
  const after = await activity();
  if (after !== before) violate('the rebuild sent or recorded something', `${before}, then ${after}`);
}
