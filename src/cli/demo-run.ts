import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startApp } from './app';
import { Terminal } from './audit-run';
import { createClient } from './client';
import { createTemplates, furnish, importRecipients, printHistory, runCampaign, sendCode, Stage } from './demo-steps';
import { parseSettings } from './settings';

export interface DemoFlags {
  keep?: boolean;
  recipients: number;
  port?: number;
  /** Where its folder is made. Default: the system's temporary folder. */
  parent?: string;
}

const INTERRUPTED_EXIT_CODE = 130;

async function perform(stage: Stage, { keep, recipients }: DemoFlags): Promise<void> {
  const { say, url, apiKey } = stage;
  say('Tidings is running on a temporary folder. Its sandbox captures every message, so nothing is really sent.\n');
  await importRecipients(stage, recipients);
  await createTemplates(stage);
  await sendCode(stage);
  await runCampaign(stage);
  await printHistory(stage);
  if (!keep)
    return say(
      '\nNext: "tidings demo --keep" to look around the console, or "tidings serve" for a server of your own.',
    );
  await furnish(stage);
  say(`\nConsole:   ${url}/\nGraphQL:   ${url}/graphql\nAdmin key: ${apiKey}\n\nCtrl-C stops it and removes its data.`);
}

/** Its settings come from nowhere else, so it can touch no real store or provider. Gives the exit code. */
export async function runDemo(
  flags: DemoFlags,
  signal: AbortSignal,
  { stdout, stderr }: Terminal = process,
): Promise<number> {
  const interrupted = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  const folder = await mkdtemp(join(flags.parent ?? tmpdir(), 'tidings-demo-'));
  try {
    const settings = parseSettings({
      TIDINGS_DATA_DIR: join(folder, 'data'),
      PORT: String(flags.port ?? 0),
      LOG_LEVEL: 'error',
    });
    const app = await startApp(settings);
    try {
      const access = { url: app.url, apiKey: settings.adminKey };
      const say = (line = ''): void => void (signal.aborted || stdout.write(`${line}\n`));
      await Promise.race([
        perform({ ...access, client: createClient(access), folder, say, progress: stderr }, flags),
        interrupted,
      ]);
      if (signal.aborted) return INTERRUPTED_EXIT_CODE;
      if (flags.keep) await interrupted;
      return 0;
    } finally {
      await app.stop();
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
