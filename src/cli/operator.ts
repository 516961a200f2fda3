import { Command } from 'commander';

const DOCTOR_HELP = `
Run it with the environment that the server gets. It changes nothing, and calls no provider.
The exit code is 1 if it finds a fault.`;

const MIGRATE_HELP = `
Stop every Tidings process, and give this command the settings that the server will have afterwards.

  tidings migrate-log tidings-data   from that data folder to DATABASE_URL, or to EVENTSTORE_URL if it is set
  tidings migrate-log                from DATABASE_URL, or TIDINGS_SOURCE_DATABASE_URL, to EVENTSTORE_URL

If it is interrupted, run it again. The exit code is 1 unless the copy is complete and verified.`;

const ROTATE_HELP = `
TIDINGS_SECRET is the present secret and TIDINGS_NEW_SECRET the new one. Embedded, stop the server first; with no
TIDINGS_SECRET set, the file in the data folder is replaced, by default with a random secret.

If it is interrupted, run it again. The exit code is 1 if it fails.`;

export function addOperatorCommands(program: Command, print: (line: string) => void): void {
  program
    .command('doctor')
    .description('check the settings, services, providers file and stored data, and say how to mend each fault')
    .addHelpText('after', DOCTOR_HELP)
    .action(async () => void (process.exitCode = await (await import('./doctor/doctor')).doctor(process.env, print)));

  program
    .command('migrate-log')
    .description('move the event log and its keys into the next size up')
    .argument('[folder]', 'the data folder of an embedded server')
    .addHelpText('after', MIGRATE_HELP)
    .action(async (folder?: string) => (await import('./migrate-log')).migrateLog(folder, process.env, print));

  program
    .command('rotate-secret')
    .description('wrap the stored keys under a new TIDINGS_SECRET')
    .addHelpText('after', ROTATE_HELP)
    .action(async () => (await import('./rotate-secret')).rotateSecret(process.env, print));
}
