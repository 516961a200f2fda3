import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { abandon, backOff, settle } from '../../src/domain/batch/attempt';
import { cancel, evolveBatch } from '../../src/domain/batch/batch';
import { pack, particularsOf } from '../../src/domain/batch/events';
import { mergeReceipts, statusOf } from '../../src/domain/batch/standing';
import { DEFAULT_CATEGORIES } from '../../src/domain/category';
import { blockedBy, NO_CHOICES } from '../../src/domain/consent';
import { expiryOf, gate, overCap } from '../../src/domain/gate';

const HOUR = 3_600_000;
const noon = Date.parse('2022-06-15T12:00Z');
const category = (id: string) => DEFAULT_CATEGORIES.find((one) => one.id === id)!;
const attempted = { type: 'Attempted', provider: 'p', leaseUntil: noon + 25_000 };

/** A batch of one, after these happenings. */
function given(happenings: any[] = [], queued: object = {}) {
  const first: any = { type: 'Queued', channel: 'SMS', priority: 'BULK', recipients: ['u'], ...queued };
  const batch = evolveBatch(undefined, first, noon)!;
  for (const { at = noon, ...happening } of happenings) evolveBatch(batch, { ...happening, items: [0] }, at);
  return { batch, item: batch.items[0] };
}

const circumstances = (more: object = {}, state = given()): any => ({
  ...state,
  now: noon,
  category: category('marketing'),
  lanePaused: false,
  consent: NO_CHOICES,
  erasedAt: null,
  addresses: { usable: 1, suppressed: 0 },
  spread: 0,
  ...more,
});

describe('the gate', () => {
  const optedOut = { ...NO_CHOICES, choices: [{ category: null, channel: null, enabled: false }] };
  const obstacles: [string, object][] = [
    ['JOB_CANCELLED', { job: { control: 'CANCELLED', plan: {} } }],
    ['RECIPIENT_ERASED', { erasedAt: noon + 1 }],
    ['MAX_AGE', { now: noon + 72 * HOUR }],
    ['LANE_PAUSED', { lanePaused: true }],
    ['SUPPRESSED', { addresses: { usable: 0, suppressed: 1 } }],
    ['OPTED_OUT_GLOBAL', { consent: optedOut }],
    ['QUIET_HOURS', { timeZone: 'Pacific/Auckland' }],
  ];

  it('gives the first reason that applies, and lets a message through only when none does', () => {
    const property = fc.property(fc.subarray(obstacles), (present) => {
      const verdict: any = gate(circumstances(Object.assign({}, ...present.map(([, obstacle]) => obstacle))));
      expect(verdict?.reason).toBe(present[0]?.[0]);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it('lets a code past an opt-out and the night, but not past a suppression', () => {
    const code = { category: category('security'), consent: optedOut, timeZone: 'Pacific/Auckland' };
    expect(gate(circumstances(code))).toBeUndefined();
    expect(gate(circumstances({ ...code, addresses: { usable: 0, suppressed: 1 } }))).toMatchObject({
      reason: 'SUPPRESSED',
    });
  });

  it("leaves quiet hours out of a category's max age, but not out of a caller's", () => {
    const quiet = (dueAt: number, at = noon) => ({ type: 'Deferred', reason: 'QUIET_HOURS', dueAt, at });
    expect(expiryOf(circumstances({}, given([quiet(noon + 10 * HOUR)])))).toBe(noon + 82 * HOUR);
    expect(expiryOf(circumstances({}, given([quiet(noon + 10 * HOUR), quiet(noon + 4 * HOUR, noon + HOUR)])))).toBe(
      noon + 76 * HOUR,
    );
    const deadline = given([], { expiresAt: noon + HOUR });
    expect(gate(circumstances({ timeZone: 'Pacific/Auckland' }, deadline))).toMatchObject({
      reason: 'QUIET_HOURS',
      dueAt: noon + HOUR,
    });
  });

  it('delays rather than digests what goes to a given address', () => {
    const social = { category: category('social') };
    expect(overCap(circumstances(social), noon + HOUR).type).toBe('Digested');
    expect(overCap(circumstances(social, given([], { toHash: 'h' })), noon + HOUR).type).toBe('Deferred');
  });

  it('never lets an opt-in outweigh a matching opt-out', () => {
    const choice = fc.record({
      category: fc.constantFrom(null, 'marketing', 'social'),
      channel: fc.constantFrom(null, 'SMS', 'EMAIL'),
      enabled: fc.boolean(),
    });
    const property = fc.property(fc.array(choice), (choices: any[]) => {
      const refused = choices.some((made) => !made.enabled && made.category !== 'social' && made.channel !== 'EMAIL');
      expect(blockedBy({ ...NO_CHOICES, choices }, category('marketing'), 'SMS') !== undefined).toBe(refused);
    });
    fc.assert(property, { seed: 4 });
  });
});

describe("a provider's answer", () => {
  const answer = (state: ReturnType<typeof given>, outcome: any, categoryId = 'marketing') =>
    settle(
      state.item,
      { item: 0, number: 1, provider: 'p', channel: 'SMS', answers: [{ hash: 'h', outcome }], moreDevices: false },
      category(categoryId),
    );
  const types = (changes: any[]) => changes.map(({ happening }) => happening.type);
  const unknown = { type: 'Failed', reason: 'OUTCOME_UNKNOWN' };

  it.each([
    ['ACCEPTED', 'marketing', 'Sent', false],
    ['RETRY', 'marketing', 'AttemptFailed', false],
    ['ACCOUNT', 'marketing', 'AttemptFailed', false],
    ['ADDRESS', 'marketing', 'Failed', true],
    ['CONTENT', 'marketing', 'Failed', false],
    ['UNKNOWN', 'marketing', 'Failed', false],
    ['UNKNOWN', 'security', 'AttemptFailed', false],
  ])('%s for %s is %s', (kind, categoryId, type, suppresses) => {
    const changes = answer(given([attempted]), { kind, reason: 'R' }, categoryId as string);
    expect([types(changes), changes[0].own?.suppress !== undefined]).toEqual([[type], suppresses]);
  });

  it('corrects a guess that the outcome is unknown, but yields to a later attempt', () => {
    expect(types(answer(given([attempted, unknown]), { kind: 'ACCEPTED' }))).toEqual(['Sent']);
    expect(types(answer(given([attempted, unknown]), { kind: 'RETRY', reason: 'R' }))).toEqual(['AttemptFailed']);
    expect(
      answer(given([attempted, unknown, { type: 'Replayed' }, attempted]), { kind: 'RETRY', reason: 'R' }),
    ).toEqual([]);
  });

  it('that never comes leaves a resend flagged for good', () => {
    const { happening } = abandon(given([attempted]).item, 0, category('security'));
    expect(given([attempted, happening, attempted]).item).toMatchObject({ uncertain: true, attempts: 2 });
  });

  it('is followed by ever longer waits, never shorter than Retry-After, and a failure in the fifth round', () => {
    const after = (rounds: number, retryAfterMs?: number): any =>
      backOff(
        given(Array(rounds).fill({ type: 'Deferred', reason: 'RETRYING', dueAt: noon })).item,
        { reason: 'R', retryAfterMs },
        0,
        1,
      );
    expect([0, 1, 2, 3].map((rounds) => after(rounds).dueAt)).toEqual([2000, 8000, 32_000, 128_000]);
    expect([after(0, 90_000).dueAt, after(4)]).toEqual([90_000, { type: 'Failed', reason: 'R' }]);
  });

  it('cannot be forestalled by a cancellation once the attempt is claimed', () => {
    expect(() => cancel(given([attempted]).batch, 0, false)).toThrow('with a provider');
  });

  it('is outranked by receipts, in any order and however often they repeat', () => {
    const property = fc.property(
      fc.array(fc.constantFrom('DELIVERED', 'BOUNCED'), { minLength: 1 }),
      (receipts: any[]) => {
        const { status, deadAt } = statusOf(given([attempted, unknown]).item, receipts.reduce(mergeReceipts, null));
        expect([status, deadAt]).toEqual([receipts.includes('BOUNCED') ? 'BOUNCED' : 'DELIVERED', null]);
      },
    );
    fc.assert(property, { seed: 5 });
  });
});

describe('packing changes into events', () => {
  it("keeps each item's changes, particulars and order, through JSON", () => {
    const change = fc.record({
      item: fc.nat(4),
      happening: fc.record({ type: fc.constantFrom('Failed', 'Skipped'), reason: fc.constantFrom('A', 'B') }),
      own: fc.record({ revision: fc.nat(3), detail: fc.string() }, { requiredKeys: [] }),
    });
    const property = fc.property(fc.array(change), (changes: any[]) => {
      const unpacked = JSON.parse(JSON.stringify(pack(changes))).flatMap((event: any) =>
        event.items.map((item: number, row: number) => ({
          item,
          happening: { type: event.type, reason: event.reason },
          own: particularsOf(event, row),
        })),
      );
      const byItem = (list: any[]) => [...list].sort((a, b) => a.item - b.item);
      expect(byItem(unpacked)).toEqual(byItem(changes));
    });
    fc.assert(property, { seed: 6, numRuns: 500 });
  });
});
