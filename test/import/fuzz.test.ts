import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createCsvReader, CsvRecord } from '../../src/http/import/csv';
import { readDate } from '../../src/http/import/dates';
import { readLines } from '../../src/http/import/lines';
import { readNumber } from '../../src/http/import/numbers';
import { readJson } from '../../src/http/import/values';
import { upload } from './support';

const RUNS = { seed: 20220615, numRuns: 500 };
const noise = fc.stringOf(fc.constantFrom('a', 'é', '😀', '1', ' ', '"', ',', ';', '\t', '\n'), { maxLength: 8 });
const chunkSize = fc.integer({ min: 1, max: 40 });

async function recordsOf(text: string, delimiter: string, size: number) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  const reader = createCsvReader(delimiter, 'utf-8');
  const records: CsvRecord[] = [];
  for await (const lines of readLines(Readable.from(chunks), 'utf-8')) records.push(...[...reader.read(lines)].flat());
  return records.map(({ line, cells, problem }) => ({ line, cells: cells.map((cell) => cell.trim()), bad: !!problem }));
}

it('reads back any table with the line of each row, wherever the chunks end', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.array(noise, { maxLength: 4 }), fc.nat(2))),
      fc.constantFrom(',', ';', '\t'),
      fc.constantFrom('\n', '\r\n', '\r'),
      chunkSize,
      async (rows, delimiter, lineEnd, size) => {
        let text = '';
        const expected = rows.map(([rest, blankLines]) => {
          text += '\n'.repeat(blankLines);
          const line = text.split('\n').length;
          text += stringify([['id', ...rest]], { delimiter });
          return { line, cells: ['id', ...rest].map((cell) => cell.trim()), bad: false };
        });
        expect(await recordsOf(text.replace(/\n/g, lineEnd), delimiter, size)).toEqual(expected);
      },
    ),
    RUNS,
  ));

it('reads broken CSV the same wherever the chunks end', () =>
  fc.assert(
    fc.asyncProperty(fc.array(noise), chunkSize, async (parts, size) => {
      expect(await recordsOf(parts.join(''), ',', size)).toEqual(await recordsOf(parts.join(''), ',', 1000));
    }),
    RUNS,
  ));

it('answers any upload with a refusal or with counts that add up', () => {
  const header = fc.constantFrom('', 'id,email,status\n', 'id;phone;attributes;optOuts;at\n', '{"id":"u1"}\n');
  const part = fc.oneof(
    noise,
    fc.uint8Array({ maxLength: 3 }),
    fc.jsonValue().map((value) => `\n${JSON.stringify({ id: 'u', optOuts: null, status: 'active', value })}\n`),
    fc
      .tuple(fc.constantFrom('id', 'phone', 'optOuts', 'bounced', 'attributes'), fc.json())
      .map(([key, value]) => `\n{"id":"u","${key}":${value}}\n`),
  );
  const query = fc.constantFrom('', 'format=jsonl', 'suppressions=true&country=US');
  return fc.assert(
    fc.asyncProperty(header, fc.array(part), query, async (first, parts, options) => {
      const file = Buffer.concat([first, ...parts].map((item) => Buffer.from(item as string)));
      const { status, last, rejected, thrown } = await upload(file, options);
      expect(thrown).toEqual([]);
      expect([status, last.type]).toEqual(status === 200 ? [200, 'done'] : [400, 'error']);
      if (status === 200) expect(last.imported + last.suppressed + rejected.length).toBe(last.rows);
    }),
    { ...RUNS, numRuns: 200 },
  );
});

it('reads numbers as each locale writes them', () => {
  const marks = { 'en-US': 'point', 'en-IN': 'point', 'de-CH': 'point', 'de-DE': 'comma', 'sv-SE': 'comma' } as const;
  fc.assert(
    fc.property(fc.integer(), fc.constantFrom(...Object.entries(marks)), (thousandths, [locale, mark]) => {
      expect(readNumber((thousandths / 1000).toLocaleString(locale), mark)).toBe(thousandths / 1000);
    }),
    RUNS,
  );
});

it('reads dates as each locale writes them', () => {
  const orders = { 'en-US': 'mdy', 'en-GB': 'dmy', 'de-DE': 'dmy', 'ja-JP': undefined } as const;
  const dates = fc.date({ min: new Date('1900-01-01'), max: new Date('2100-01-01') });
  fc.assert(
    fc.property(dates, fc.constantFrom(...Object.entries(orders)), (date, [locale, order]) => {
      expect(readDate(date.toLocaleString(locale, { timeZone: 'UTC' }), order)).toBe(date.toISOString().slice(0, 19));
    }),
    RUNS,
  );
});

it('keeps every digit of a whole number in JSON, and any text beside it', () =>
  fc.assert(
    fc.property(fc.bigIntN(80), fc.string(), (id, text) => {
      const [read, ...rest] = readJson(`[${id},${JSON.stringify(`${text}${id}`)},0.12345678901234568]`) as unknown[];
      expect([String(read), ...rest]).toEqual([String(id), `${text}${id}`, 0.12345678901234568]);
    }),
    RUNS,
  ));
