import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { dutiesOf, EVERYTHING } from '../../src/cli/duties';
import { SANDBOX_ADDRESSES } from '../../src/dispatch/providers/sandbox';
import { PROVIDER_HEALTH } from '../../src/projections/provider-health';
import { resetReadModels } from '../../src/projections/rebuild';
import { apiOf, person } from '../support/api';
import { SIZES, startTidings, Tidings } from '../support/app';
import { eventually } from '../support/wait';
import { call } from './support';

describe.each(SIZES)('%s', (size) => {
  let tidings: Tidings;
  let api: ReturnType<typeof apiOf>;
  const ada = person(1);

  beforeAll(async () => {
    tidings = await startTidings({ size });
    api = apiOf(tidings);
    await api.template('code', 'security');
    await api.upsert([ada, person(2, { phone: SANDBOX_ADDRESSES.invalid.SMS })]);
    await api.becomes(await api.send('code', ada.id, 'SMS'), 'SENT');
    await api.becomes(await api.send('code', person(2).id, 'SMS'), 'FAILED');
  });
  afterEach(() => void vi.restoreAllMocks());
  afterAll(() => tidings.stop());

  const metrics = async () => (await call(`${tidings.url}/metrics`)).text;
  const readiness = async () => call(`${tidings.url}/readyz`).then(({ status, json }) => ({ http: status, ...json() }));
  /** Of the series whose line has all of these parts. */
  const valuesOf = (text: string, name: string, ...labels: string[]) =>
    text
      .split('\n')
      .filter((line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label)))
      .map((line) => Number(line.split(' ').pop()));

  test('metrics count sends, their latency and dead letters, and name nobody', async () => {
    const text = (await eventually(async () => {
      const scraped = await metrics();
      return valuesOf(scraped, 'tidings_dead_letters').length > 0 && scraped;
    })) as string;
    const lane = 'lane="critical.sms"';
    expect(valuesOf(text, 'tidings_notification_events_total', lane, 'event="Sent"', 'provider="sandbox')).toEqual([1]);
    expect(valuesOf(text, 'tidings_send_latency_seconds_bucket', lane).slice(-2)).toEqual([1, 1]);
    expect(valuesOf(text, 'tidings_send_latency_seconds_count', 'priority="CRITICAL"')).toEqual([0, 1, 0]);
    expect(valuesOf(text, 'tidings_dead_letters_total', 'channel="SMS",reason="INVALID_ADDRESS"')).toEqual([1]);
    expect(valuesOf(text, 'tidings_dependency_up')).toEqual([1, 1, 1, 1]);
    for (const personal of Object.values(ada)) expect(text).not.toContain(personal);
  });

  test('every metric that the alerts, the dashboard and the manual name is served', async () => {
    const text = await metrics();
    for (const file of ['ops/alerts.yml', 'ops/grafana-dashboard.json', 'docs/monitoring.md']) {
      const names = readFileSync(file, 'utf8').match(/\b(tidings|process|nodejs)_\w+/g)!;
      const served = (name: string) => [name, `${name}_bucket`].some((series) => valuesOf(text, series).length > 0);
      expect(names.filter((name) => !served(name))).toEqual([]);
    }
  });

  test("another process's open breaker shows", async () => {
    const { name, channel } = tidings.service.setup.providers[0];
    const health = { process: 'other', name, channel, breaker: 'OPEN', errorRate: 1, lastError: null, lastErrorAt: 0 };
    tidings.service.coordination.signal(PROVIDER_HEALTH, JSON.stringify(health));
    await eventually(async () => valuesOf(await metrics(), 'tidings_provider_breaker', channel)[0] === 2);
  });

  test('the database and the log are needed, the broker and coordination only degrade, and no error text is shown', async () => {
    expect(await readiness()).toMatchObject({ http: 200, status: 'ready' });
    const expected = { database: 503, log: 503, broker: 200, coordination: 200 };
    for (const [name, http] of Object.entries(expected) as [keyof typeof expected, number][]) {
      const ping = vi.spyOn(tidings.service[name], 'ping').mockRejectedValue(new Error('postgres://me:hunter2@db'));
      const report = await readiness();
      expect(report).toMatchObject({
        http,
        status: http === 200 ? 'degraded' : 'unavailable',
        dependencies: { [name]: 'down' },
      });
      expect(JSON.stringify(report)).not.toContain('hunter2');
      expect(valuesOf(await metrics(), 'tidings_dependency_up', `"${name}"`)).toEqual([0]);
      ping.mockRestore();
    }
  });

  test('a store that never answers is down, its metrics are left out, and concurrent scrapes share the wait', async () => {
    const never = () => new Promise<never>(() => undefined);
    const ping = vi.spyOn(tidings.service.broker, 'ping').mockImplementation(never);
    vi.spyOn(tidings.service.broker, 'depth').mockImplementation(never);
    const [text] = await Promise.all(Array.from({ length: 10 }, metrics));
    expect(valuesOf(text, 'tidings_dependency_up', 'broker')).toEqual([0]);
    expect(valuesOf(text, 'tidings_unreadable_messages')).toEqual([]);
    expect(valuesOf(text, 'tidings_lane_depth')).toHaveLength(9);
    expect(ping.mock.calls.length).toBeLessThan(3);
  });

  test('a message that nobody dispatches shows its age', async () => {
    await tidings.restart({ duties: { ...EVERYTHING, lanes: [] } });
    await api.send('code', ada.id, 'EMAIL');
    tidings.clock.advance(5000);
    await eventually(async () => valuesOf(await metrics(), 'tidings_lane_depth', 'critical.email')[0] === 1);
    expect(valuesOf(await metrics(), 'tidings_lane_oldest_waiting_seconds', 'critical.email')[0]).toBeGreaterThan(4);
  });

  test('without a projector the lag grows, but only where there is something to take', async () => {
    await tidings.restart({ duties: dutiesOf({ roles: 'api' }) });
    await api.send('code', ada.id, 'EMAIL');
    tidings.clock.advance(60_000);
    expect(await readiness()).toMatchObject({
      http: 200,
      status: 'degraded',
      projections: { relay: { status: 'stalled' }, deliveries: { status: 'stalled' }, catalog: { lagSeconds: 0 } },
    });
    expect(valuesOf(await metrics(), 'tidings_projection_lag_seconds', 'relay')[0]).toBeGreaterThan(59);
  });

  test('during a rebuild it is not ready and gives no partial totals, and afterwards it is', async () => {
    await resetReadModels(tidings.service);
    expect(await readiness()).toMatchObject({ http: 503, projections: { recipients: { status: 'rebuilding' } } });
    expect(await metrics()).not.toContain('tidings_send_latency_seconds');
    await tidings.restart();
    await eventually(async () => (await readiness()).status === 'ready');
    expect(valuesOf(await metrics(), 'tidings_dead_letters_total', 'INVALID_ADDRESS')).toEqual([1]);
  });
});
