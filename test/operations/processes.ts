import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { eventually } from '../support/wait';

/** `TIDINGS_TEST_BIN` names the `bin/tidings.js` of another build. */
export const BIN = process.env.TIDINGS_TEST_BIN ?? join(__dirname, '../../bin/tidings.js');

export type Env = Record<string, string | undefined>;

const alive = new Set<{ signal(name: NodeJS.Signals): void; exited: Promise<unknown> }>();
process.on('exit', () => alive.forEach((running) => running.signal('SIGKILL')));

/** Runs `tidings` with these settings alone, in a process group of its own. `prefix` is a command to run it under. */
export function launch(args: string[], env: Env, prefix: string[] = []) {
  const [command, ...rest] = [...prefix, process.execPath, BIN, ...args];
  const child = spawn(command, rest, {
    env: { PATH: process.env.PATH, ...env },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const running = {
    child,
    stdout: '',
    stderr: '',
    ended: false,
    /** The exit code, once its children have ended too. */
    exited: new Promise<number | null>((resolve, reject) => child.on('close', resolve).on('error', reject)),
    /** Reaches its children too. */
    signal(name: NodeJS.Signals) {
      try {
        if (!running.ended) process.kill(-child.pid!, name);
      } catch (error: any) {
        if (error.code !== 'ESRCH') throw error;
      }
    },
    /** Its address, once it serves. */
    async started() {
      const url = () => /"url":"([^"]+)".*"Started"/.exec(running.stderr)?.[1];
      await eventually(() => url() ?? running.ended);
      if (!url()) throw new Error(`tidings ${args.join(' ')} ended while starting:\n${running.stderr}`);
      return url()!;
    },
    stop(name: NodeJS.Signals = 'SIGTERM') {
      running.signal(name);
      return running.exited;
    },
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  child.on('close', () => {
    running.ended = true;
    alive.delete(running);
  });
  alive.add(running);
  return running;
}

export type Running = ReturnType<typeof launch>;

/** Runs a command to its end. */
export async function run(args: string[], env: Env) {
  const running = launch(args, env);
  const code = await running.exited;
  return { code, stdout: running.stdout, stderr: running.stderr };
}

/** Ends every process that `launch` started. */
export async function killLaunched() {
  const left = [...alive];
  for (const running of left) running.signal('SIGKILL');
  await Promise.all(left.map(({ exited }) => exited));
}
