/** Whether the rate and the memory hold as recipients and deliveries pile up. */
import { strict as assert } from 'node:assert';
import { isOver, jobWhen, launchJob, planCampaign, runCampaign, withStorage } from '../campaigns';
import { Options, recipientsOf, sizesOf } from '../options';
import { checkAudience, prepareImport } from '../recipients';
import { describe, describeIdling, measure, rateOf, verdict, whole } from '../report';
import { warmUp } from '../sends';
import { System, withSystem } from '../system';
import { nowMs, timeMs } from '../timing';
import { peakMegabytes } from '../usage';
import { timeHistory } from './reads';

const RECIPIENTS = 1_000_000;
const DELIVERIES_PER_RECIPIENT = 5;
const LEAST_SHARE_OF_RATE = 0.8;
const MOST_MEGABYTES = 400;
const MOST_BYTES_EACH = 600;

export const STAGES = ['import', 'tenth', 'all', 'stored', 'history', 'deferred'];

/** Where it is now between 23:00 and midnight. The sign of an `Etc` zone is the reverse of its offset. */
function zoneAtNight() {
  const hoursBehind = ((new Date().getUTCHours() + 13) % 24) - 12;
  return `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`;
}

async function deferEveryone(system: System) {
  const { count, input } = await planCampaign(system, { channel: 'SMS' });
  const startedMs = nowMs();
  const id = await launchJob(system, { ...input, fallbackTimeZone: zoneAtNight() });
  const job = await jobWhen(system, id, (job) => job.deferred === count || isOver(job), 200);
  assert.deepEqual(job.reasons, [{ status: 'DEFERRED', reason: 'QUIET_HOURS', count }]);
  return { count, elapsedMs: nowMs() - startedMs };
}

async function grow(system: System, options: Options) {
  const wants = (stage: string) => options.stages?.includes(stage) ?? true;
  const count = recipientsOf(options, RECIPIENTS);
  const rates = new Map<string, number>();
  let deliveries = 0;

  /** Its rate is set against that of the stage `against`, if that ran. */
  async function mail(name: string, step: number, against?: string) {
    const run = () => withStorage(system, () => runCampaign(system, { channel: 'EMAIL', step }));
    const result = await measure(system, name, run, (result) => {
      const bytes = `${describe(result)} (target ${MOST_BYTES_EACH}: ${verdict(result.bytesEach <= MOST_BYTES_EACH)})`;
      const share = rateOf(result) / (rates.get(against ?? '') ?? NaN);
      if (Number.isNaN(share)) return bytes;
      return `${bytes}; ${whole(share * 100)}% of "${against}" (target 80%: ${verdict(share >= LEAST_SHARE_OF_RATE)})`;
    });
    rates.set(name, rateOf(result));
    deliveries += result.count;
  }

  const runImport = await prepareImport(system, count);
  await measure(system, 'import', async () => ({ count, elapsedMs: await timeMs(runImport) }), describe);
  await system.settle();
  await checkAudience(system, 1);
  // Everyone gets more than the five mails a day that marketing allows. The cap stays on, so that it is still paid for.
  await system.ask('mutation { saveCategory(input: { id: "marketing", capLimit: 20 }) { id } }');
  await warmUp(system);

  if (wants('tenth')) await mail('tenth', 10);
  if (wants('all')) await mail('all', 1, 'tenth');
  if (wants('stored')) {
    while (deliveries < count * DELIVERIES_PER_RECIPIENT) await mail('filling', 1);
    console.log(`  ${whole(deliveries)} deliveries are stored`);
    await mail('stored', 1, 'all');
  }
  if (wants('history')) await measure(system, 'history', () => timeHistory(system), String);
  if (wants('deferred')) {
    await measure(system, 'deferred', () => deferEveryone(system), describe);
    await measure(system, 'waiting', () => describeIdling(system, options.idleSeconds), String);
  }

  const peak = Math.max(0, ...peakMegabytes(system));
  const target = `target ${MOST_MEGABYTES}: ${verdict(peak <= MOST_MEGABYTES)}`;
  if (peak > 0) console.log(`  The largest process peaked at ${whole(peak)} MB (${target})`);
}

export async function growth(options: Options) {
  for (const kind of sizesOf(options)) await withSystem(kind, {}, (system) => grow(system, options));
}
