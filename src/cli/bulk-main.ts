import './runtime';
import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { startApp } from './app';
import { exitWith } from './exit';
import { parseSettings } from './settings';
import { stopWithin, untilSignalled } from './stopping';

/** The child that `serve` starts for bulk work. It drains and ends with its parent, even one that was killed. */
async function main(): Promise<void> {
  const ending = Promise.race([untilSignalled(), process.connected && once(process, 'disconnect')]);
  const settings = parseSettings(process.env);
  const app = await startApp(settings, { duties: JSON.parse(process.argv[2]) });
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  await ending;
  await stopWithin(settings, app.stop);
}

exitWith(main());
