import { Argument, Command, InvalidArgumentError } from 'commander';
import { Options, sizesOf } from './options';
import { printMachine } from './report';
import { abort } from './scope';
import { compare, COMPARED } from './suites/compare';
import { growth, STAGES } from './suites/growth';
import { WIDTH, width } from './suites/width';
import { KINDS } from './system';

const SUITES = { compare: Object.keys(COMPARED), width: WIDTH };

function positive(text: string) {
  if (!(Number(text) > 0 && Number(text) < Infinity)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

const count = (text: string) => Math.ceil(positive(text));

const listOf = (choices: readonly string[]) => (text: string) => {
  const words = text.split(',');
  if (words.every((word) => choices.includes(word))) return words;
  throw new InvalidArgumentError(`It takes any of ${choices.join(', ')}, with commas between.`);
};

async function run(given: string[], options: Options) {
  const names = given.length > 0 ? given : ['compare'];
  const chosenOf = (suite: keyof typeof SUITES) =>
    SUITES[suite].filter((name) => names.includes(suite) || names.includes(name));
  if (sizesOf(options).length === 0 && (chosenOf('width').length > 0 || names.includes('growth'))) {
    return abort('The baseline runs only the workloads of "compare".');
  }
  printMachine();
  await compare(chosenOf('compare'), options);
  await width(chosenOf('width'), options);
  if (names.includes('growth')) await growth(options);
}

const choices = ['compare', ...SUITES.compare, 'width', ...SUITES.width, 'growth'];
const program = new Command('npm run bench --')
  .description('Measures Tidings on loopback. BENCH_CLI replaces "node bin/tidings.js", for instance to profile.')
  .addArgument(new Argument('[names...]', 'suites or workloads; by default compare').choices(choices))
  .option('--scale <factor>', 'times 100,000 recipients, or for growth 1,000,000', positive, 1)
  .option('--recipients <count>', 'in place of --scale', count)
  .option('--only <systems>', `any of ${KINDS.join(',')} (default: all; for width and growth, tidings)`, listOf(KINDS))
  .option('--baseline-cap <count>', 'the most messages that the baseline sends in html, codes and slow', count, 25_000)
  .option('--cap-all', 'apply that cap to all of its workloads')
  .option('--per-call <count>', 'sends in one call of sendNotifications', count, 100)
  .option('--concurrency <count>', "for compare, in place of each provider's default", count)
  .option('--idle-seconds <seconds>', 'how long to watch an idle server', positive, 20)
  .option('--stages <stages>', `for growth, any of ${STAGES.join(',')}; import always runs`, listOf(STAGES))
  .action(run);

const fail = (error: unknown) => abort((error as Error).stack ?? String(error));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => abort('Interrupted.', 130));
process.on('uncaughtException', fail).on('unhandledRejection', fail);
program.parseAsync().catch(fail);
