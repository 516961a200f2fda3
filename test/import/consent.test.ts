import { describe, expect, it } from 'vitest';
import { memoryTarget, upload } from './support';

const one = (header: string, cell: string, query = '') =>
  upload(`id,email,phone,${header}\nu1,a@example.com,+12025550100,${cell}\n`, query);
const scopes = (optOuts: any[] = []) => optOuts.map(({ evidence: _, ...scope }) => scope);

describe('opt-outs', () => {
  it.each<[string, string, object[], string?]>([
    ['Unsubscribed', 'YES', [{}]],
    ['unsubscribed', '0', []],
    ['is_subscribed', 'false', [{}]],
    ['subscribed', 'true', []],
    ['subscribed', '', []],
    ['Status', 'Opted out', [{}]],
    ['status', 'Active', []],
    ['Do Not Contact', 'x', [{}]],
    ['HasOptedOutOfEmail', 'true', [{ channel: 'EMAIL' }]],
    ['SMS Opt-In', 'n', [{ channel: 'SMS' }]],
    ['Accepts Email Marketing', 'no', [{ category: 'marketing', channel: 'EMAIL' }]],
    ['E-Mail Marketing Status', 'unsubscribed', [{ category: 'marketing', channel: 'EMAIL' }]],
    ['order_updates_opt_out', '1', [{ category: 'order-updates' }]],
    ['opt_outs', 'marketing; product.sms', [{ category: 'marketing' }, { category: 'product', channel: 'SMS' }]],
    ['No ads', 'yes', [{ category: 'marketing' }], 'map=No ads=unsubscribed.marketing'],
    ['plan', 'pro', [{ category: 'social' }, { channel: 'PUSH' }], 'optOut=social&optOut=push'],
    ['marital_status', 'single', []],
    ['unsubscribe_reason', 'too many', []],
    ['subscribed_at', '2022-01-01', []],
  ])('reads %s = %j', async (header, cell, expected, query) => {
    const { optOuts, last } = await one(header, cell, query);
    expect(last.imported).toBe(1);
    expect(scopes(optOuts.u1)).toEqual(expected);
  });

  it('names the import and the time in the evidence', async () => {
    const { optOuts } = await one('unsubscribed_at', '2022-03-01 10:00', 'source=crm.csv');
    expect(optOuts.u1).toEqual([{ evidence: { source: 'import: crm.csv', occurredAt: Date.UTC(2022, 2, 1, 10) } }]);
  });

  it('keeps the evidence that a JSON row brings', async () => {
    const evidence = { source: 'form', policyVersion: 'v2', occurredAt: '2022-03-01' };
    const { optOuts } = await upload(
      JSON.stringify({ id: 'u1', optOuts: [{ channel: 'SMS', evidence }] }),
      'format=jsonl',
    );
    expect(optOuts.u1).toEqual([
      { channel: 'SMS', evidence: { source: 'import (form)', policyVersion: 'v2', occurredAt: Date.UTC(2022, 2, 1) } },
    ]);
  });

  it.each([
    ['unsubscribed', 'maybe'],
    ['unsubscribed', 'confirmed'],
    ['subscribed', '#N/A'],
    ['status', 'gold'],
    ['status', '1'],
    ['optOuts', 'marketting'],
    ['optOuts', '"[{""catgory"":""marketing""}]"'],
  ])('rejects a row whose %s is %s', async (header, cell) => {
    const { profiles, rejected } = await one(header, cell);
    expect(profiles).toEqual({});
    expect(rejected).toMatchObject([{ line: 2, message: expect.stringContaining(header) }]);
  });

  it.each([
    ['a cell that cannot be read', 'u1,a@example.com,call me,blocklisted'],
    ['a profile that is refused', 'u1,a@,+12025550100,unsubscribed'],
    ['no address to suppress', 'u1,,,blocklisted'],
  ])('keeps the opt-out of a row that is rejected for %s', async (_fault, row) => {
    const { profiles, optOuts, last } = await upload(`id,email,phone,status\n${row}\n`);
    expect([profiles, scopes(optOuts.u1), last.rejected]).toEqual([{}, [{}], 1]);
  });

  it('asks about a column of consent to something unknown', async () => {
    const { status, last } = await one('newsletter_opt_out', 'yes');
    expect(status).toBe(400);
    expect(last.message).toMatch(/"newsletter_opt_out".*--map/);
  });
});

describe('suppressions', () => {
  it.each([
    ['status', 'bounced', ['EMAIL a@example.com']],
    ['suppressed', 'true', ['EMAIL a@example.com', 'SMS +12025550100']],
    ['sms_suppressed', 'yes', ['SMS +12025550100']],
    ['bounced', 'no', []],
  ])('reads %s = %s', async (header, cell, expected) => {
    const { suppressions, last } = await one(header, cell);
    expect(Object.keys(suppressions)).toEqual(expected);
    expect(last).toMatchObject({ imported: 1, suppressed: expected.length });
  });

  it('stores a suppression before its profile, and no profile without it', async () => {
    const store = memoryTarget();
    const { upsert } = store.target;
    const seen: unknown[] = [];
    store.target.upsert = (rows, dryRun) => {
      seen.push(
        rows.map(({ id }) => id),
        Object.keys(store.suppressions),
      );
      return upsert(rows, dryRun);
    };
    const { rejected } = await upload('id,email,bounced\nu1,a@example.com,yes\nu2,broken,yes\nu3,,yes', '', store);
    expect(seen).toEqual([['u1'], ['EMAIL a@example.com']]);
    expect(rejected.map(({ line }) => line)).toEqual([3, 4]);
  });

  it('takes a bare list of addresses', async () => {
    const result = await upload('a@example.com\n(202) 555-0100\nbroken@\n', 'suppressions=true&country=US');
    expect(result.suppressions).toEqual({ 'EMAIL a@example.com': 'import', 'SMS +12025550100': 'import' });
    expect(result.rejected).toMatchObject([{ line: 3 }]);
    expect(result.profiles).toEqual({});
  });

  it('takes a list with channels and reasons', async () => {
    const { suppressions } = await upload('Channel;Address;Reason;Status\npush;tok3n;gone;5.1.1', 'suppressions=true');
    expect(suppressions).toEqual({ 'PUSH tok3n': 'import (gone)' });
  });
});

it("reads listmonk's subscriber export", async () => {
  const times = '2022-03-01 10:00:00.123456 +0000 UTC,2022-03-02 10:00:00 +0000 +0000';
  const { profiles, optOuts, suppressions, last } = await upload(
    'uuid,email,name,attributes,status,created_at,updated_at\n' +
      `6f1c0a52-0000-4000-8000-000000000001,a@example.com,Ann,"{""city"": ""Oslo"", ""projects"": 3}",enabled,${times}\n` +
      `6f1c0a52-0000-4000-8000-000000000002,b@example.com,Bob,{},blocklisted,${times}\n` +
      `6f1c0a52-0000-4000-8000-000000000003,c@example.com,Cy,null,disabled,${times}\n`,
  );
  expect(last).toMatchObject({ imported: 3, rejected: 0, suppressed: 1 });
  expect(Object.values(profiles)[0]).toEqual({
    email: 'a@example.com',
    name: 'Ann',
    attributes: {
      city: 'Oslo',
      projects: 3,
      created_at: '2022-03-01T10:00:00.123Z',
      updated_at: '2022-03-02T10:00:00Z',
    },
  });
  expect(Object.keys(optOuts).map((id) => id.slice(-1))).toEqual(['2', '3']);
  expect(Object.keys(suppressions)).toEqual(['EMAIL b@example.com']);
});
