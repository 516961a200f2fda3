import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../../platform/clock';
import { createLogger } from '../../platform/logger';
import { PeekedSettings } from '../peek-settings';
import { Environment } from '../settings';
import { connect, DATABASE_FILE } from '../stores';
import { checkData } from './data';
import { fault, Finding, note } from './finding';
import { checkFolder } from './folder';
import { checkServices } from './services';
import { checkSettings } from './settings';

const HOLD_DATA = ['DATABASE_URL', 'EVENTSTORE_URL'];

async function checkConnected(settings: PeekedSettings): Promise<Finding[]> {
  const connections = await connect(settings.stores, systemClock, createLogger('silent'));
  try {
    const services = await checkServices(settings.stores, connections);
    if (services.some(({ verdict, subject }) => verdict === 'FAULT' && HOLD_DATA.includes(subject))) return services;
    return [...services, ...(await checkData(connections, settings).catch(unreadable))];
  } finally {
    await connections.close();
  }
}

function unreadable({ message }: Error): Finding[] {
  if (message.includes('in use by another process'))
    return [note('Database', 'A running server holds it, and checked its own secret and the log as it started.')];
  return [fault('Database', `${message.replace(/\.$/, '')}. Check the settings, or restore it from a backup.`)];
}

async function checkStores(settings: PeekedSettings): Promise<Finding[]> {
  const { stores } = settings;
  if (stores.size !== 'embedded') return checkConnected(settings).catch(unreadable);
  const data = existsSync(join(stores.dataDir, DATABASE_FILE)) ? await checkConnected(settings).catch(unreadable) : [];
  return [...(await checkFolder(stores.dataDir)), ...data];
}

/** Gives the exit code. */
export async function doctor(env: Environment, print: (line: string) => void): Promise<number> {
  const { settings, findings } = checkSettings(env);
  findings.push(...(settings ? await checkStores(settings) : [note('Stores', 'Not checked until that is mended.')]));
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  for (const { verdict, subject, text } of findings) print(`${verdict.padEnd(5)}  ${subject.padEnd(width)}  ${text}`);
  const faults = findings.filter(({ verdict }) => verdict === 'FAULT').length;
  print(faults === 0 ? 'No faults.' : `${faults} ${faults === 1 ? 'fault' : 'faults'}.`);
  return faults === 0 ? 0 : 1;
}
