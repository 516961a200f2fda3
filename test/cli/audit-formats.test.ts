import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AUDIT_FORMATS } from '../../src/cli/audit-formats';

const awkward = fc.stringOf(fc.constantFrom(...'=+-@;,"\\ a\té\r\n\u001b\u009b\u007f\u202e\u2028'));
const entries = fc.record({
  at: fc.constant('2022-06-15T12:00:00.000Z'),
  type: fc.constant('ProfileChanged'),
  actor: awkward,
  notificationId: fc.option(awkward),
  details: fc.dictionary(awkward, fc.oneof(awkward, fc.array(awkward), fc.integer())),
});
const always = (check: (entry: any) => void) =>
  fc.assert(
    fc.property(entries, (entry) => void check(entry)),
    { seed: 6, numRuns: 500 },
  );

test('a timeline entry is one line with nothing in it that drives a terminal', () => {
  always((entry) => expect(AUDIT_FORMATS.timeline.line(entry)).toMatch(/^[^\p{Cc}\u202e\u2028]+\n$/u));
});

test('a timeline entry gives the time, the actor and the facts that are known', () => {
  const details = { reason: 'INVALID_ADDRESS', detail: 'No such user', dueAt: null };
  const entry = { at: '2022-06-15T12:00:00.000Z', type: 'Failed', actor: 'system', notificationId: 'n1', details };
  expect(AUDIT_FORMATS.timeline.line(entry).split(/ {2,}/)).toEqual([
    ...['2022-06-15T12:00:00.000Z', 'Failed', 'by system'],
    ...['notification=n1', 'reason=INVALID_ADDRESS', 'detail="No such user"\n'],
  ]);
});

test('JSON Lines gives back each entry exactly', () => {
  always((entry) => expect(JSON.parse(AUDIT_FORMATS.jsonl.line(entry))).toEqual(entry));
});

test('no CSV cell starts a formula, whether commas or semicolons separate them, and the details survive', () => {
  always((entry) => {
    const { header, line } = AUDIT_FORMATS.csv;
    const [row] = parse(header + line(entry), { bom: true, columns: true });
    for (const cell of Object.values(row)) expect(cell).not.toMatch(/^\s*[=+\-@]/);
    for (const cell of line(entry).split(';')) expect(cell).not.toMatch(/^["\s]*[=+\-@]/);
    expect(JSON.parse(row.details)).toEqual(entry.details);
  });
});
