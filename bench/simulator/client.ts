import { join } from 'node:path';
import { abort, Scope, startProcess } from '../scope';
import type { Calls } from './main';

/** A failed check ends the whole run, whatever the driver is waiting for. */
export function startSimulator(scope: Scope) {
  const command = [process.execPath, '-r', 'esbuild-register', join(__dirname, 'main.ts')];
  const { child } = startProcess(scope, 'The simulator', command, { ipc: true });
  const waiting = new Map<number, (result: any) => void>();
  let lastId = 0;

  child.on('message', ({ id, result, fault }: any) => {
    if (fault) return abort(`A check failed: ${fault}`);
    waiting.get(id)!(result);
    waiting.delete(id);
  });

  const call =
    <Name extends keyof Calls>(name: Name) =>
    (...args: Parameters<Calls[Name]>) =>
      new Promise<Awaited<ReturnType<Calls[Name]>>>((resolve) => {
        waiting.set(++lastId, resolve);
        child.send({ id: lastId, name, args });
      });

  return {
    pid: child.pid!,
    start: call('start'),
    expect: call('expect'),
    accept: call('accept'),
    arrival: call('arrival'),
  };
}

export type Simulator = ReturnType<typeof startSimulator>;
