import './runtime';
import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { startApp } from './app';
import { Duties, hasBulkWork } from './duties';
import { exitWith } from './exit';
import { parseSettings } from './settings';
import { stopWithin, untilSignalled } from './stopping';

/** A child that `serve` starts. It drains and ends with its parent, even one that was killed. */
async function main(): Promise<void> {
  const ending = Promise.race([untilSignalled(), process.connected && once(process, 'disconnect')]);
  const settings = parseSettings(process.env);
  const duties: Duties = JSON.parse(process.argv[2]);
  const app = await startApp(settings, { duties });
  if (hasBulkWork(duties)) setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  await ending;
  await stopWithin(settings, app.stop);
}

exitWith(main());
