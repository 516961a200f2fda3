import fc from 'fast-check';
import { expect, test } from 'vitest';
import { audienceOf, NEW_RULE, Rule } from '../../console/src/features/campaigns/audience';
import { listOf, scalarOf, variablesOf } from '../../console/src/lib/values';

const SEEDED = { seed: 1 };
const plan: Rule = { attribute: 'plan', test: 'EQ', value: 'pro' };

test('a typed value is a number or a boolean only when it is plainly one', () => {
  const typed = ['42', '-3.5', 'true', '"42"', '007', '+12025550100', '1234567890', '2022-07-01', ' pro '];
  expect(typed.map(scalarOf)).toEqual([42, -3.5, true, '42', '007', '+12025550100', '1234567890', '2022-07-01', 'pro']);
});

test('quotes keep any text whole in a list, commas and all', () => {
  const text = fc.stringOf(fc.constantFrom('a', '1', ',', ' ', 'true'));
  fc.assert(
    fc.property(
      fc.array(text),
      (items) => void expect(listOf(items.map((item) => `"${item}"`).join(', '))).toEqual(items),
    ),
    SEEDED,
  );
});

test('a variable of digits prints as it was typed', () => {
  const digits = fc.stringOf(fc.constantFrom('0', '1', '9', '.', 'e'), { minLength: 1, maxLength: 25 });
  fc.assert(
    fc.property(digits, (code) => String(variablesOf([{ name: 'code', required: true }], { code }).code) === code),
    SEEDED,
  );
});

test('an unfinished rule gives no audience, rather than a wider one', () => {
  expect(audienceOf({ all: [plan, NEW_RULE], anyOf: [] })).toBeUndefined();
  expect(audienceOf({ all: [], anyOf: [[plan], [{ ...plan, test: 'NOT_IN', value: ' , ' }]] })).toBeUndefined();
});

test('rules become the conditions of the API', () => {
  const anyOf: Rule[][] = [[{ attribute: 'country', test: 'IN', value: 'DE, FR' }], [{ ...plan, test: 'MISSING' }]];
  expect(audienceOf({ all: [plan], anyOf })).toEqual({
    filter: [{ attribute: 'plan', op: 'EQ', value: 'pro' }],
    anyOf: [
      { all: [{ attribute: 'country', op: 'IN', value: ['DE', 'FR'] }] },
      { all: [{ attribute: 'plan', op: 'EXISTS', value: false }] },
    ],
  });
});
