import { expect, it } from 'vitest';
import { upload } from './support';

const one = (header: string, cell: string, query = '') => upload(`id\t${header}\nu1\t${cell}\n`, query);

it.each<[string, unknown, string?]>([
  ['42', 42],
  ['−3.5', -3.5],
  ['(20.25)', -20.25],
  ['20.25-', -20.25],
  ['１２３４．５', 1234.5],
  ['1.234E+03', 1234],
  ['０１２', '０１２'],
  ['0.125', 0.125],
  ['12,5', 12.5],
  ['1,234.50', 1234.5],
  ['1.234,50', 1234.5],
  ['1 234,5', 1234.5],
  ['1,234,567', 1234567],
  ['1.234', 1.234, 'decimal=point'],
  ['1.234', 1234, 'decimal=comma'],
  ['1,234', 1234, 'decimal=point'],
  ['TRUE', true],
  ['No', false],
  ['["a",1]', ['a', 1]],
  ['00123', '00123'],
  ['="123"', '123'],
  ['2025550100', '2025550100'],
  ['+12025550100', '+12025550100'],
  ['202-555-0100', '202-555-0100'],
  ['12345678901234567890', '12345678901234567890'],
  ['192.168.100.200', '192.168.100.200'],
  ['12e3', '12e3'],
  ['1.2.10', '1.2.10'],
  ['2025550100', 2025550100, 'map=value=:number'],
  ['0', false, 'map=value=:boolean'],
  ['2022/3/1', '2022-03-01'],
  ['13/02/2024', '2024-02-13'],
  ['01.02.2024', '2024-02-01', 'dateOrder=dmy'],
  ['1/2/99 12:05 AM', '1999-01-02T00:05:00', 'dateOrder=mdy'],
  ['March 1, 2022', '2022-03-01'],
  ['01-Mar-22', '2022-03-01'],
  ['2022-03-01 10:00:00.123456 +0530 IST', '2022-03-01T10:00:00.123+05:30'],
  ['44621', '2022-03-01', 'map=value=:date'],
  ['1646128800', '2022-03-01T10:00:00.000Z', 'map=value=:date'],
  ['#N/A', undefined],
])('reads %j as %j', async (cell, value, query) => {
  const { profiles } = await one('value', cell, query);
  expect(profiles.u1.attributes).toEqual({ value });
});

it.each([
  ['zip', '90210'],
  ['country', 'NO'],
  ['account_id', '17'],
])('keeps the label in a column named %s as text', async (header, cell) => {
  expect((await one(header, cell)).profiles.u1.attributes).toEqual({ [header]: cell });
});

it.each([
  ['value', '01/02/2024', '', '--date-order'],
  ['value', '13/02/2024', 'dateOrder=mdy', '--date-order'],
  ['value', '2022-02-30', '', 'not a date that exists'],
  ['value', '1.234', '', '--decimal'],
  ['value', '1,234', '', '--decimal'],
  ['value', '612 345 678', '', ':number or :text'],
  ['created_at', '44621', '', ':date or :number'],
  ['value', 'many', 'map=value=:number', 'not a number'],
])('rejects %s %j, naming the line, the value and the fix', async (header, cell, query, fix) => {
  const { rejected, profiles } = await one(header, cell, query);
  expect(profiles).toEqual({});
  expect(rejected).toMatchObject([{ line: 2, message: expect.stringContaining(`"${header}": "${cell}"`) }]);
  expect(rejected[0].message).toContain(fix);
});
