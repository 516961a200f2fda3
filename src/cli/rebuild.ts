import { setMaxListeners } from 'node:events';
import { pause, systemClock } from '../platform/clock';
import { createLogger } from '../platform/logger';
import { Platform } from '../platform/platform';
import { PROJECTIONS } from '../projections/all';
import { resetReadModels, stillRebuilding } from '../projections/rebuild';
import { runProjection } from '../projections/runner';
import { Settings } from './settings';
import { openPlatform } from './stores';

const POLL_MS = 100;

/** Works beside any projectors that are running, and needs none. */
export async function rebuildReadModels(platform: Platform, report: (line: string) => void): Promise<void> {
  await resetReadModels(platform);
  const done = new AbortController();
  setMaxListeners(0, done.signal);
  const running = PROJECTIONS.map((projection) => runProjection(platform, projection, done.signal));
  try {
    for (let reported = ''; ; await pause(POLL_MS)) {
      const left = (await stillRebuilding(platform.database.urgent)).join(', ');
      if (left === '') return;
      if (left !== reported) report(`Rebuilding ${(reported = left)}`);
    }
  } finally {
    done.abort();
    await Promise.all(running);
  }
}

export async function rebuild(settings: Settings, report: (line: string) => void): Promise<void> {
  const platform = await openPlatform(settings, systemClock, createLogger('warn'), { forRebuild: true });
  try {
    await rebuildReadModels(platform, report);
    report('Every read model has been rebuilt from the log.');
  } finally {
    await platform.close();
  }
}
