import './runtime';
import { Command } from 'commander';
import { addAuditCommand } from './audit';
import { addDemoCommand } from './demo';
import { PROCESS_ROLES } from './duties';
import { exitWith } from './exit';
import { addImportCommand } from './import';
import { addOperatorCommands } from './operator';
import type { Settings } from './settings';
import { VERSION } from './version';

const print = (line: string): void => void process.stdout.write(`${line}\n`);
const settings = async (): Promise<Settings> => (await import('./settings')).parseSettings(process.env);

const program = new Command('tidings')
  .description('A self-hosted notification service for email, SMS and push. Settings come from the environment.')
  .version(VERSION)
  .allowExcessArguments(false)
  .showHelpAfterError('Run it with --help to see what it takes.');

program
  .command('serve')
  .description('run the service')
  .option('--roles <list>', `any of ${PROCESS_ROLES.join(', ')} (default: all)`)
  .option(
    '--lanes <list>',
    'what a dispatcher sends: priorities, channels or lanes, such as critical,bulk.email (default: all)',
  )
  .option('--hold', 'pause every lane first, for instance after restoring a backup')
  .action(async (options) => (await import('./serve')).serve(options));

addDemoCommand(program);
addImportCommand(program);
addAuditCommand(program);

program
  .command('rebuild')
  .description('make every read model again from the log; nothing is sent meanwhile')
  .action(async () => (await import('./rebuild')).rebuild(await settings(), print));

addOperatorCommands(program, print);

exitWith(program.parseAsync());
