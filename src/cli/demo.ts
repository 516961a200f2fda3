import { Command, InvalidArgumentError } from 'commander';
import type { DemoFlags } from './demo-run';

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('watch a throwaway server import recipients, send a code and run a campaign; nothing is really sent')
    .allowExcessArguments(false)
    .option('--keep', 'stay up until Ctrl-C, to try the console and the API')
    .option('--recipients <count>', 'how many to generate', wholeNumber(10, 1_000_000), 5000)
    .option('--port <port>', 'where to listen (default: any free port)', wholeNumber(0, 65_535))
    .action(async (flags: DemoFlags) => {
      const interrupted = new AbortController();
      // A terminal's Ctrl-C can arrive twice, by way of npx, and the second must not cut the tidying short.
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupted.abort());
      process.stdout.on('error', () => interrupted.abort());
      const { runDemo } = await import('./demo-run');
      process.exitCode = await runDemo(flags, interrupted.signal);
    });
}
