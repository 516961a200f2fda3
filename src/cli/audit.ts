import { Command, Option } from 'commander';
import type { AuditFlags } from './audit-run';

const HELP = `
Examples:
  tidings audit user-42
  tidings audit --address ada@example.com --since 2022-06-01 --until 2022-06-30
  tidings audit user-42 --format csv --verify > user-42.csv

The server is at TIDINGS_URL, and the key is TIDINGS_API_KEY, with the role AUDITOR or ADMIN. Times are UTC unless they
carry an offset. The exit code is 1 if it fails, if nothing was ever recorded, or if --verify finds a difference.`;

export function addAuditCommand(program: Command): void {
  program
    .command('audit')
    .description('print all that happened to and about one recipient, from the event log')
    .argument('[recipient]', "the recipient's id")
    .allowExcessArguments(false)
    .option('--address <address>', 'find the recipient by a present or past address instead')
    .addOption(
      new Option('--format <format>', 'how to print it').choices(['timeline', 'jsonl', 'csv']).default('timeline'),
    )
    .option('--since <time>', 'from this date or time')
    .option('--until <time>', 'up to and including this date or time')
    .option('--verify', 'also scan the whole log without the index, and confirm that both agree')
    .addHelpText('after', HELP)
    .action(async (recipient: string | undefined, flags: AuditFlags) => {
      const [{ serverAccess }, { runAudit }] = await Promise.all([import('./settings'), import('./audit-run')]);
      process.stdout.on('error', (error) => {
        // A reader such as `head` has seen enough. A verification that never ran must not look like a pass.
        if (error.code === 'EPIPE') process.exit(flags.verify ? 1 : 0);
        throw error;
      });
      process.exitCode = await runAudit({ ...serverAccess(), recipient, ...flags });
    });
}
