import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Environment, KEY_FILES, parseSettings, Settings } from './settings';

type KeyName = keyof typeof KEY_FILES;

/** A key that is neither set nor kept in the data folder is absent. */
export type PeekedSettings = Omit<Settings, 'secret' | 'adminKey' | 'adminKeySource'> & {
  secret?: string;
  adminKey?: string;
};

export function readKeyFile(dataDir: string, name: KeyName): string | undefined {
  const file = join(dataDir, KEY_FILES[name]);
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

/** Like `parseSettings`, but it makes no data folder and no key. */
export function peekSettings(env: Environment): PeekedSettings {
  const given = (name: KeyName): string | undefined => env[name]?.trim() || undefined;
  const standIns = Object.keys(KEY_FILES).map((name) => [name, given(name as KeyName) ?? 'stands in for a key']);
  const { adminKeySource, ...settings } = parseSettings({ ...env, ...Object.fromEntries(standIns) });
  const { stores } = settings;
  const keyOf = (name: KeyName): string | undefined =>
    given(name) ?? (stores.size === 'embedded' ? readKeyFile(stores.dataDir, name) : undefined);
  return { ...settings, secret: keyOf('TIDINGS_SECRET'), adminKey: keyOf('TIDINGS_ADMIN_KEY') };
}
