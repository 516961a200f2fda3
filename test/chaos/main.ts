import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { exitWith } from '../../src/cli/exit';
import { startServices } from '../support/services';
import { Services } from './faults';
import { Entry } from './ledger';
import { prepareAudience, runTrial, TrialOptions } from './trial';

const RECIPIENTS = { full: 50_000, short: 5000 };

const whole = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};
const parseSeed = whole(0, 1_000_000);

function parseSeeds(text: string) {
  const [first, last, ...more] = text.split('-').map(parseSeed);
  if (!(last >= first) || more.length > 0) throw new InvalidArgumentError('It must be a range such as 1-20.');
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

const flags = new Command('npm run chaos --')
  .description('Sends singles and a campaign through real processes while it breaks them, then checks every promise.')
  .option('--seed <n>', 'an odd seed sends its campaign by SMS, an even one by email', parseSeed, 1)
  .addOption(new Option('--seeds <a-b>', 'a range of seeds').argParser(parseSeeds).conflicts('seed'))
  .option('--recipients <n>', `of the campaign (default: ${RECIPIENTS.full})`, whole(100, 1_000_000))
  .option('--short', `${RECIPIENTS.short} recipients, and a briefer outage`, false)
  .option('--outage', 'only take providers down: the primary for a minute, then all', false)
  .option('--without-claim', 'disable the claim in the dispatchers, to see the check fail', false)
  .option('--verbose', 'print each fault, and keep the logs', false)
  .allowExcessArguments(false)
  .parse()
  .opts();

/** Prints its summary, and says whether it passed. */
async function runSeed(seed: number, services: Services, options: TrialOptions) {
  const startedAt = Date.now();
  const { channel, faults, singles, entries, flaggedRepeats, violations } = await runTrial(seed, services, options);
  const count = (holds: (entry: Entry) => boolean) => entries.filter(holds).length;
  const unknown = count(({ status, reason }) => status === 'FAILED' && reason === 'OUTCOME_UNKNOWN');
  const summary = [
    `${options.recipients} by ${channel} and ${singles} singles`,
    `${faults.count} faults (${faults.midCampaign} mid-campaign)`,
    `${count(({ status }) => status === 'SENT')} sent`,
    `${unknown} unknown`,
    `${count(({ status }) => status === 'FAILED') - unknown} failed`,
    `${count(({ status }) => status === 'EXPIRED')} expired`,
    `${flaggedRepeats} flagged repeats`,
    `${Math.round((Date.now() - startedAt) / 1000)} s`,
  ];
  console.log(`seed ${seed} ${violations.size === 0 ? 'passed' : 'FAILED'}: ${summary.join(', ')}`);
  for (const [rule, examples] of violations) console.log(`  ${examples.length} x ${rule}: ${examples[0]}`);
  return violations.size === 0;
}

async function main() {
  const seeds: number[] = flags.seeds ?? [flags.seed];
  const { short, outage, withoutClaim, verbose, recipients = RECIPIENTS[short ? 'short' : 'full'] } = flags;
  const folder = mkdtempSync(join(tmpdir(), 'tidings-chaos-'));
  const options: TrialOptions = { recipients, short, outage, withoutClaim, verbose, folder };
  const services = await startServices();
  let failures = 0;
  try {
    await prepareAudience(services, recipients);
    for (const seed of seeds) {
      const passed = await runSeed(seed, services, options).catch((error) =>
        console.log(`seed ${seed} FAILED to finish: ${error.stack}`),
      );
      if (!passed) failures++;
    }
  } finally {
    await services.dispose();
  }
  console.log(`${seeds.length - failures} of ${seeds.length} seeds passed.`);
  if (failures > 0 || verbose) console.log(`The processes' logs are in ${folder}`);
  else rmSync(folder, { recursive: true });
  if (failures > 0) process.exitCode = 1;
}

// Exiting is what ends the processes and servers that this run started.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
exitWith(main());
