import { CsvError, parse } from 'csv-parse/sync';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import { Lines, textProblem } from './lines';
import { invalid } from './problems';

export interface CsvRecord {
  line: number;
  lastLine: number;
  cells: string[];
  problem?: Refusal;
}

export interface CsvReader {
  /** Yields after every bounded step. The lines of a quoted cell that is still open wait for the next call. */
  read(lines: Lines): Generator<CsvRecord[]>;
}

/**
 * csv-parse gives up at a misplaced quote, and would lose the rest of the file with it. So it is run on one batch
 * of lines at a time, and started again on the line after a broken row.
 */
export function createCsvReader(delimiter: string, encoding: string): CsvReader {
  let waiting: string[] = [];

  function* read({ first, texts: fresh, atEnd }: Lines): Generator<CsvRecord[]> {
    const texts = waiting.concat(fresh);
    const firstLine = first - waiting.length;
    let records: CsvRecord[] = [];
    let next = 0;
    waiting = [];

    function skipBlankLines(end: number): void {
      while (next < end - 1 && texts[next].trim() === '') next++;
    }

    function take(cells: string[], end: number): void {
      const text = end === next + 1 ? texts[next] : texts.slice(next, end).join('\n');
      const problem = textProblem(text, encoding);
      if (problem || cells.some((cell) => cell.trim() !== '')) {
        records.push({ line: firstLine + next, lastLine: firstLine + end - 1, cells, problem });
      }
      next = end;
    }

    while (next < texts.length) {
      // Most lines have no quotes, and splitting them is several times faster than parsing.
      if (!texts[next].includes('"')) {
        take(texts[next].split(delimiter), next + 1);
        continue;
      }
      const start = next;
      const rest = texts.slice(start).join('\n');
      try {
        parse(rest, {
          delimiter,
          record_delimiter: '\n',
          relax_column_count: true,
          skip_empty_lines: true,
          // Together these allow a quote inside a bare cell, but no text after a closing quote.
          relax_quotes: true,
          trim: true,
          on_record(cells: string[], { lines }: { lines: number }) {
            skipBlankLines(start + lines);
            take(cells, start + lines);
            return null;
          },
        });
        next = texts.length;
      } catch (error) {
        if (!(error instanceof CsvError)) throw error;
        skipBlankLines(texts.length);
        const open = texts.slice(next);
        const mayClose = error.code === 'CSV_QUOTE_NOT_CLOSED' && !atEnd;
        if (mayClose && open.join('\n').length <= LIMITS.importRecordCharacters) {
          waiting = open;
          break;
        }
        const problem =
          textProblem(texts[next], encoding) ??
          invalid('A quoted cell is not closed, or has text after its closing quote. Write a quote in a cell as "".');
        records.push({ line: firstLine + next, lastLine: firstLine + next, cells: [], problem });
        next++;
        yield records;
        records = [];
      }
    }
    yield records;
  }

  return { read };
}
