import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { dutiesOf, splitDuties } from '../../src/cli/duties';
import { parseSettings, serverAccess } from '../../src/cli/settings';
import { laneName } from '../../src/domain/vocabulary';

const TIDINGS_DATA_DIR = mkdtempSync(join(tmpdir(), 'tidings-settings-'));
afterAll(() => rmSync(TIDINGS_DATA_DIR, { recursive: true }));

describe('settings', () => {
  it('make private keys on the first embedded start, and keep them', () => {
    const first = parseSettings({ TIDINGS_DATA_DIR, PORT: '', DATABASE_URL: ' ' });
    expect(first).toMatchObject({ host: '127.0.0.1', port: 4000, corsOrigins: [], stores: { size: 'embedded' } });
    expect(parseSettings({ TIDINGS_DATA_DIR })).toMatchObject({ secret: first.secret, adminKey: first.adminKey });
    expect(['secret', 'admin-key'].map((name) => statSync(join(TIDINGS_DATA_DIR, name)).mode & 0o777)).toEqual([
      0o600, 0o600,
    ]);
    expect(serverAccess({ TIDINGS_DATA_DIR }).apiKey).toBe(first.adminKey);
    expect(() => serverAccess({ TIDINGS_DATA_DIR, TIDINGS_URL: 'https://elsewhere.example.com' })).toThrow(
      'TIDINGS_API_KEY',
    );
  });

  it.each([
    ['PORT', '70000'],
    ['DATABASE_URL', 'mysql://user:hunter2@db/x'],
    ['REDIS_URL', 'redis://:hunter2@127.0.0.1'],
    ['EVENTSTORE_URL', 'esdb://127.0.0.1:2113'],
    ['TIDINGS_SECRET', 'hunter2'],
    ['TIDINGS_PUBLIC_URL', 'example.com'],
    ['TIDINGS_CORS_ORIGINS', '*'],
    ['TIDINGS_SMS_COUNTRIES', 'US,UK'],
    ['TIDINGS_FALLBACK_TIME_ZONE', 'Paris'],
    ['TIDINGS_RETENTION_DAYS', '0'],
    ['TIDINGS_PROVIDERS', '/no/such/file.json'],
  ])('refuse %s=%s in one line that names it and shows no secret', (name, value) => {
    expect(() => parseSettings({ TIDINGS_DATA_DIR, [name]: value })).toThrow(new RegExp(`^${name}(?!.*hunter2).*$`));
  });

  it('are all in the manual', () => {
    const names = readFileSync('src/cli/settings.ts', 'utf8').match(
      /\b(TIDINGS_[A-Z_]+|[A-Z_]+_URL|LOG_LEVEL|HOST)\b/g,
    )!;
    const manual = readFileSync('docs/settings.md', 'utf8');
    expect(names.length).toBeGreaterThan(20);
    expect(names.filter((name) => !manual.includes(name))).toEqual([]);
  });
});

describe('roles and lanes', () => {
  it('name lanes by priority, channel or both', () => {
    expect(dutiesOf({ roles: 'dispatcher', lanes: 'Critical, bulk.sms' }).lanes.map(laneName)).toEqual([
      'critical.email',
      'critical.sms',
      'critical.push',
      'bulk.sms',
    ]);
    expect(() => dutiesOf({ lanes: 'slow' })).toThrow('--lanes');
    expect(() => dutiesOf({ roles: 'worker' })).toThrow('--roles');
  });

  it('give bulk work to a child only beside urgent work, and the high lanes only beside the API', () => {
    const prioritiesOf = (wanted: Parameters<typeof dutiesOf>[0]) => {
      const { own, children } = splitDuties(dutiesOf(wanted));
      return [own, ...children].map(({ lanes }) => [...new Set(lanes.map(({ priority }) => priority))].join());
    };
    expect(prioritiesOf({})).toEqual(['CRITICAL', 'HIGH', 'BULK']);
    expect(prioritiesOf({ roles: 'dispatcher' })).toEqual(['CRITICAL,HIGH', 'BULK']);
    expect(prioritiesOf({ roles: 'dispatcher', lanes: 'bulk' })).toEqual(['BULK']);
    expect(prioritiesOf({ roles: 'api' })).toEqual(['']);
  });

  it('give every other duty to one process', () => {
    const { own, children } = splitDuties(dutiesOf({}));
    const held = [own, ...children].map((duties) =>
      Object.keys(duties).filter((name) => (duties as any)[name] === true),
    );
    expect(held).toEqual([['listens', 'api', 'urgentProjections'], [], ['bulkProjections', 'iterator', 'scheduler']]);
  });
});
