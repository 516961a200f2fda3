import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import {
  Column,
  isKey,
  mappingOf,
  requireKeyColumn,
  requireMappedColumns,
  resolveColumns,
  Source,
  SourceRow,
} from './columns';
import { createCsvReader, CsvRecord } from './csv';
import { Context, plainKindOf } from './fields';
import { Lines } from './lines';
import { invalid, quote } from './problems';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header may be. */
const HEAD_LINES = 50;

interface Candidate {
  delimiter: string;
  record: CsvRecord;
  score: number;
}

async function readHead(lines: AsyncIterator<Lines>): Promise<Lines> {
  let texts: string[] = [];
  for (;;) {
    const batch: Lines = (await lines.next()).value;
    texts = texts.concat(batch.texts);
    const enough = texts.length >= HEAD_LINES || texts.join('').length > LIMITS.importRecordCharacters;
    if (batch.atEnd || enough) return { first: 1, texts, atEnd: batch.atEnd };
  }
}

/** A row with the key column beats any without. After that, the more known headers the better. */
function scoreOf({ cells }: CsvRecord, context: Context): number {
  const kinds = cells
    .slice(0, LIMITS.importColumns)
    .map((cell) => mappingOf(cell.trim(), context)?.toLowerCase() ?? plainKindOf(cell, context));
  const known = new Set(kinds.filter(Boolean)).size;
  return kinds.some((kind) => isKey(kind, context)) ? LIMITS.importColumns + known : known;
}

/** The row and delimiter that look most like a header: the earliest of equals, split into the most cells. */
function findHeader(texts: string[], delimiters: string[], context: Context): Candidate | undefined {
  const head = { first: 1, texts: texts.slice(0, HEAD_LINES), atEnd: true };
  const candidates = delimiters.flatMap((delimiter) =>
    [...createCsvReader(delimiter, context.options.encoding).read(head)]
      .flat()
      .map((record) => ({ delimiter, record, score: scoreOf(record, context) })),
  );
  return candidates.sort(
    (one, other) =>
      other.score - one.score ||
      one.record.line - other.record.line ||
      other.record.cells.length - one.record.cells.length,
  )[0];
}

/** A row with too few or too many cells may have its consent in the wrong one, so it is never read. */
function toRow({ line, lastLine, cells, problem }: CsvRecord, columns: Column[], width: number): SourceRow {
  if (problem) return { line, problem };
  const stray = cells.find((cell, index) => index >= width && cell.trim() !== '');
  if (cells.length >= width && stray === undefined) return { line, columns, cells };
  const span = lastLine > line ? `, which runs to line ${lastLine},` : '';
  const hint =
    stray === undefined ? '' : ` ${quote(stray)} is left over. A cell that holds the separator needs quotes.`;
  return { line, problem: invalid(`The row${span} has ${cells.length} cells for ${width} columns.${hint}`) };
}

/** Above the header, a row with an address in the right place is a misplaced person and not a title. */
function looksLikeData({ cells }: CsvRecord, columns: Column[]): boolean {
  const isEmail = ({ field }: Column, index: number): boolean => field.kind === 'email' && cells[index].includes('@');
  return cells.length === columns.length && columns.some(isEmail);
}

export async function openCsv(lines: AsyncGenerator<Lines>, context: Context): Promise<Source> {
  const head = await readHead(lines);
  const declared = /^"?sep=(.)/i.exec(head.texts[0])?.[1];
  if (declared) head.texts[0] = '';
  const found = findHeader(head.texts, declared && declared !== '"' ? [declared] : DELIMITERS, context);
  if (!found) throw invalid('The file is empty.');

  const { delimiter, record: header, score } = found;
  if (/^\s*(?:\{|\[\s*(?:\{|$))/.test(head.texts[header.line - 1])) {
    throw invalid('The file looks like JSON, not CSV. For one JSON object a line, set format (--format) to jsonl.');
  }
  if (header.problem) throw new Refusal(header.problem.code, `Line ${header.line}: ${header.problem.message}`);

  const bareList = context.options.suppressions && score === 0 && header.cells.length === 1;
  const columns = resolveColumns(bareList ? ['address'] : header.cells, context);
  requireMappedColumns(columns, context);
  requireKeyColumn(columns, context);
  const width = columns.map((column) => column.header !== '').lastIndexOf(true) + 1;
  const headerEnd = bareList ? 0 : header.lastLine;
  const reader = createCsvReader(delimiter, context.options.encoding);

  function* rowsOf(batch: Lines): Generator<SourceRow[]> {
    for (const records of reader.read(batch)) {
      yield records.flatMap((record) => {
        if (record.line > headerEnd) return toRow(record, columns, width);
        if (record.line >= header.line || !looksLikeData(record, columns)) return [];
        return { line: record.line, problem: invalid(`The row is above the header, which is line ${header.line}.`) };
      });
    }
  }

  async function* rows(): AsyncGenerator<SourceRow[]> {
    yield* rowsOf(head);
    for await (const batch of lines) yield* rowsOf(batch);
  }

  return { columns, rows: rows() };
}
