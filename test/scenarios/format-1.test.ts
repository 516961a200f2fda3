import { cpSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { rebuildReadModels } from '../../src/cli/rebuild';
import { ALL_EVENTS } from '../../src/domain/events';
import expected from '../fixtures/format-1/expected.json';
import { testClock } from '../support/clock';
import { scenarios } from '../support/scenario';

const { start } = scenarios();

describe('a data folder of format 1', () => {
  it('opens whole, before and after a rebuild, and its waiting work goes out', async () => {
    const app = await start({ clock: testClock(expected.closedAt) });
    await app.restart({}, async () => cpSync('test/fixtures/format-1/tidings.db', `${app.dataDir}/tidings.db`));
    const types = await app.service.database.bulk.selectFrom('events').select('type').distinct().execute();
    expect(ALL_EVENTS).toEqual(expect.arrayContaining(types.map(({ type }) => type)));

    for (const rebuilt of [false, true]) {
      if (rebuilt) await rebuildReadModels(app.service, () => undefined);
      for (const { query, data } of expected.answers) expect(await app.graphql(query)).toMatchObject(data);
    }
    expect(await app.one('{ viewer { role } }', undefined, expected.apiKey)).toEqual({ role: 'AUDITOR' });
    expect(await app.send(...(expected.repeatedSend as [string, string, string, object]))).toBe(expected.repeatedId);
    app.clock.advance(10 * 86_400_000);
    await app.becomes(expected.waitingId, 'SENT');
  });
});
