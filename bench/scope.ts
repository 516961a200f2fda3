/** Owns processes and folders, and leaves none behind however the run ends. */
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const ROOT = join(__dirname, '..');
const STOP_TIMEOUT_MS = 30_000;
const SHOWN_WARNINGS = 3;
const KEPT_OUTPUT_CHARACTERS = 4000;

type Cleanup = () => unknown;
export type Scope = (cleanup: Cleanup) => void;

const cleanups: Cleanup[] = [];
let unwinding = Promise.resolve();
let aborted = false;

function unwindTo(depth: number) {
  return (unwinding = unwinding.then(async () => {
    while (cleanups.length > depth) await Promise.resolve().then(cleanups.pop()).catch(console.error);
  }));
}

/** Scopes nest, and never run side by side. */
export async function withScope<T>(work: (scope: Scope) => Promise<T>) {
  const depth = cleanups.length;
  try {
    return await work((cleanup) => void cleanups.push(cleanup));
  } finally {
    await unwindTo(depth);
  }
}

export function abort(reason: string, exitCode = 1) {
  if (aborted) return;
  aborted = true;
  console.error(`\n${reason}`);
  void unwindTo(0).then(() => process.exit(exitCode));
}

/** The exit hook is for what was started while an abort was under way. */
function alsoAtExit(scope: Scope, finish: () => void) {
  process.setMaxListeners(0).on('exit', finish);
  scope(() => {
    process.off('exit', finish);
    finish();
  });
}

export function makeFolder(scope: Scope) {
  const folder = mkdtempSync(join(tmpdir(), 'tidings-bench-'));
  alsoAtExit(scope, () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

interface ProcessOptions {
  env?: Record<string, string>;
  ipc?: boolean;
  /** Otherwise its end aborts the run. */
  mayEnd?: boolean;
}

/** In a process group of its own, and with none of the caller's settings, which could name real servers. */
export function startProcess(scope: Scope, name: string, [program, ...args]: string[], options: ProcessOptions) {
  const child = spawn(program, args, {
    cwd: ROOT,
    env: { PATH: process.env.PATH, ...options.env },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', options.ipc ? 'ipc' : 'ignore'],
  });
  let [output, stopping, warnings] = ['', false, 0];
  for (const stream of [child.stdout!, child.stderr!]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS);
      for (const line of text.match(/^.*"level":("(warn|error|fatal)"|[456]0).*$/gm) ?? []) {
        if ((warnings += 1) <= SHOWN_WARNINGS) console.error(`  ${name} logged ${line.slice(0, 200)}`);
      }
    });
  }
  const ended = new Promise<unknown>((resolve) => {
    child.on('error', resolve).on('exit', (code, signal) => resolve(signal ?? code));
  });
  const describe = (how: unknown) => `${name} ended with ${how}:\n${output}`;
  void ended.then((how) => stopping || options.mayEnd || abort(describe(how)));

  function killGroup() {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing is left of it.
    }
  }

  /** In good order, since only then does a profiler write its file. */
  async function stop() {
    stopping = true;
    child.kill('SIGTERM');
    const timer = setTimeout(killGroup, aborted ? 2000 : STOP_TIMEOUT_MS);
    await ended;
    clearTimeout(timer);
  }

  async function succeeded() {
    const how = await ended;
    if (how !== 0) throw new Error(describe(how));
  }

  alsoAtExit(scope, killGroup);
  scope(stop);
  return { child, stop, succeeded };
}
