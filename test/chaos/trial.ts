import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addRecipients, addressOf, addTemplate, Channel, launchCampaign, readJob } from '../operations/audience';
import { launch } from '../operations/processes';
import { Client, clientOf } from '../support/client';
import { queryPostgres, withRabbitmq, withRedis } from '../support/services-servers';
import { eventually } from '../support/wait';
import { laneName, LANES } from '../../src/domain/vocabulary';
import { declarationOf } from '../../src/platform/broker/rabbitmq-link';
import { JOB_QUEUE } from '../../src/projections/queues';
import { checkArrivals, checkCounts, checkRebuild } from './checks';
import { startCluster } from './cluster';
import { inflictFaults, inflictOutage, planFaults, Services } from './faults';
import { readLedger } from './ledger';
import { startProviders, TIMEOUT_MS } from './providers';
import { SINGLE_CATEGORIES, startSingles } from './singles';

export interface TrialOptions {
  recipients: number;
  short: boolean;
  outage: boolean;
  withoutClaim: boolean;
  verbose: boolean;
  /** For the providers file, and the logs of a seed that fails. */
  folder: string;
}

const ADMIN_KEY = 'admin-key-of-the-chaos-run';
/** How long the campaign would take with no faults. */
const CAMPAIGN_SECONDS = 16;
/** From the last fault: the minute and provider timeout that are promised, and as long again for the campaign's rest. */
const SETTLING_MS = 2 * (60_000 + TIMEOUT_MS);

const envOf = (services: Services, database: string) => ({
  ...services.env,
  DATABASE_URL: Object.assign(new URL(services.postgres.url), { pathname: `/${database}` }).href,
  TIDINGS_ADMIN_KEY: ADMIN_KEY,
  TIDINGS_SECRET: 'secret-of-the-chaos-run',
  TIDINGS_PUBLIC_URL: 'https://tidings.example.com',
  TIDINGS_POSTAL_ADDRESS: '1 Example Street, Springfield',
});

/** Loads the audience and the templates once, into a database that each seed copies. */
export async function prepareAudience(services: Services, recipients: number) {
  await queryPostgres(services.postgres.url, 'create database audience');
  const server = launch(['serve', '--roles', 'api,projector'], { ...envOf(services, 'audience'), PORT: '0' });
  const url = await server.started();
  const api = clientOf(() => url, ADMIN_KEY);
  for (const category of ['marketing', ...SINGLE_CATEGORIES]) await addTemplate(api, category);
  await addRecipients(api, recipients);
  await server.stop();
}

async function resetStores({ postgres, rabbitmq, redis }: Services) {
  await queryPostgres(postgres.url, 'drop database if exists chaos with (force)');
  await queryPostgres(postgres.url, 'create database chaos template audience');
  await withRedis(redis.url, (client) => client.flushall());
  await withRabbitmq(rabbitmq.url, async (connection) => {
    for (const name of [...LANES.map(laneName), JOB_QUEUE]) await connection.queueDelete(declarationOf(name).queue);
  });
}

/** Whether the job has completed, nothing waits, and the read model holds the last event. */
async function isSettled(api: Client, jobId: string, databaseUrl: string) {
  const [{ behind }] = await queryPostgres(
    databaseUrl,
    `select (select max(position) from events) > nullif(position, '')::bigint as behind
     from checkpoints where name = 'deliveries'`,
  );
  const { totals } = await api.graphql('{ totals { queued deferred } }');
  return !behind && totals.queued + totals.deferred === 0 && (await readJob(api, jobId)).status === 'COMPLETED';
}

/** Runs one seed. `violations` holds examples of each rule that was broken. */
export async function runTrial(seed: number, services: Services, options: TrialOptions) {
  const { recipients, outage, folder } = options;
  const channel: Channel = seed % 2 === 1 ? 'SMS' : 'EMAIL';
  const primaryDownMs = options.short ? 10_000 : 60_000;
  const campaignSeconds = outage ? (primaryDownMs / 1000) * 1.4 : CAMPAIGN_SECONDS;
  const violations = new Map<string, string[]>();
  const violate = (rule: string, example: string) =>
    void (violations.get(rule)?.push(example) ?? violations.set(rule, [example]));

  await resetStores(services);
  // An outage must leave nothing unknown, which a busy machine would with the short timeout.
  const providers = await startProviders(outage ? 10_000 : TIMEOUT_MS);
  const env = { ...envOf(services, 'chaos'), TIDINGS_PROVIDERS: join(folder, 'providers.json') };
  writeFileSync(env.TIDINGS_PROVIDERS, JSON.stringify(providers.entries));
  let reached = 0;
  const audience = new Set([...Array(recipients).keys()].map((number) => addressOf(channel, number)));
  providers.events.on('accepted', (to: string) => {
    if (!audience.has(to)) return;
    if (providers.arrivals.get(to) === 1) reached++;
    providers.events.emit('campaign');
  });
  const progress = () => reached / recipients;
  const timeline: string[] = [];
  function note(line: string) {
    timeline.push(`${new Date().toISOString()} ${Math.floor(progress() * 100)}% ${line}`);
    if (options.verbose) console.log(`  ${timeline[timeline.length - 1]}`);
  }

  note('starting');
  const cluster = await startCluster(env, options.withoutClaim);
  const api = clientOf(() => cluster.url, ADMIN_KEY);
  const stage = { services, cluster, providers, progress, note };
  const sender = startSingles(seed, api, providers, outage);
  let passed = false;
  try {
    const jobId = await launchCampaign(api, channel, Math.ceil(recipients / campaignSeconds));
    note('launched');
    const faults: { count: number; midCampaign: number; problem?: string } = outage
      ? await inflictOutage(primaryDownMs, stage)
      : await inflictFaults(planFaults(seed, stage), stage);
    if (faults.problem) violate(faults.problem, `${reached} of ${recipients} arrived`);
    const singles = await sender.stop();
    note('the faults are over');
    await eventually(() => isSettled(api, jobId, env.DATABASE_URL), SETTLING_MS).catch(() =>
      violate('the work did not settle', `${SETTLING_MS / 1000} s after the last fault`),
    );

    note('checking');
    const ledger = await readLedger(env.DATABASE_URL);
    const trial = { api, env, providers, ledger, singles, campaign: { jobId, channel, recipients }, outage, violate };
    const flaggedRepeats = await checkArrivals(trial);
    await checkCounts(trial);
    note('rebuilding');
    await checkRebuild(trial);
    note('done');
    for (const crash of cluster.crashes) violate('a process crashed', crash);
    passed = violations.size === 0;
    return { channel, faults, singles: singles.length, entries: [...ledger.values()], flaggedRepeats, violations };
  } finally {
    void sender.stop();
    await cluster.stop();
    await providers.close();
    if (!passed || options.verbose)
      writeFileSync(join(folder, `seed-${seed}.log`), `${timeline.join('\n')}\n${cluster.logs()}`);
  }
}
