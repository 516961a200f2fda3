import LruCache from 'lru-cache';
import { isObject } from '../../domain/checks';
import { Refusal, refusalOf } from '../../domain/refusal';
import { Column, requireKeyColumn, resolveColumns, Source, SourceRow } from './columns';
import { Context } from './fields';
import { Lines, textProblem } from './lines';
import { invalid } from './problems';
import { readJson } from './values';

/** How many lines may pass without a readable row before the file is taken for something else. */
const HEAD_ROWS = 50;

export async function openJsonLines(lines: AsyncGenerator<Lines>, context: Context): Promise<Source> {
  // Rows may differ in their keys, but most files have only a few sets of them.
  const shapes = new LruCache<string, Column[]>({ maxSize: 256 * 1024, sizeCalculation: (_, key) => key.length });

  function columnsOf(keys: string[]): Column[] {
    const shape = JSON.stringify(keys);
    let columns = shapes.get(shape);
    if (!columns) shapes.set(shape, (columns = resolveColumns(keys, context)));
    return columns;
  }

  function toRow(text: string, line: number): SourceRow {
    const problem = textProblem(text, context.options.encoding);
    if (problem) return { line, problem };
    const value = readJson(text.trim());
    if (!isObject(value)) return { line, problem: invalid('The line is not one whole JSON object.') };
    try {
      return { line, columns: columnsOf(Object.keys(value)), cells: Object.values(value) };
    } catch (error) {
      return { line, problem: refusalOf(error) };
    }
  }

  function rowsOf({ first, texts }: Lines): SourceRow[] {
    return texts.flatMap((text, index) => (text.trim() === '' ? [] : toRow(text, first + index)));
  }

  let head: SourceRow[] = [];
  for (let atEnd = false; !atEnd && head.length < HEAD_ROWS; ) {
    const batch: Lines = (await lines.next()).value;
    if (head.length === 0 && /^\s*\[/.test(batch.texts.find((text) => text.trim() !== '') ?? '')) {
      throw invalid("The file is a JSON array. Put one object on each line, as jq -c '.[]' does.");
    }
    head = head.concat(rowsOf(batch));
    atEnd = batch.atEnd;
  }

  const [first] = head;
  if (!first) throw invalid('The file is empty.');
  const sample = head.slice(0, HEAD_ROWS);
  if ('problem' in first && sample.every((row) => 'problem' in row)) {
    throw new Refusal(first.problem.code, `Line ${first.line}: ${first.problem.message}`);
  }
  const seen = sample.flatMap((row) => ('columns' in row ? row.columns : []));
  const columns = [...new Map(seen.map((column) => [column.header, column])).values()];
  requireKeyColumn(columns, context);

  async function* rows(): AsyncGenerator<SourceRow[]> {
    yield head.splice(0);
    for await (const batch of lines) yield rowsOf(batch);
  }

  return { columns, rows: rows() };
}
