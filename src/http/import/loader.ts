import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '../../domain/limits';
import { RecipientInput } from '../../domain/profile';
import { Source, SourceRow } from './columns';
import { Context } from './fields';
import { createRowReader, Entry, Rejection, SuppressionInput } from './rows';

const CHUNK_ROWS = 500;
/** Keeps chunks of very wide rows small. */
const CHUNK_BYTES = 1024 * 1024;

export interface WriteResult {
  upserted: number;
  rejected: (Rejection & { index: number })[];
}

/** Each call takes up to 1,000 rows, is durable when it resolves, and accepts or refuses each row alone. */
export interface ImportTarget {
  /** Omitted fields and attributes stay, null clears, nobody is opted back in. Rows with one id apply in order. */
  upsert(rows: RecipientInput[], dryRun: boolean): Promise<WriteResult>;
  /** Takes only the opt-outs of each row. */
  optOut(rows: RecipientInput[], dryRun: boolean): Promise<WriteResult>;
  suppress(rows: SuppressionInput[], dryRun: boolean): Promise<WriteResult>;
  categoryIds: string[];
}

interface Row extends Entry {
  line: number;
}

export interface ChunkResult {
  rows: number;
  imported: number;
  suppressed: number;
  rejections: (Rejection & { line: number })[];
}

async function* chunksOf(source: Source, context: Context, bytesRead: () => number): AsyncGenerator<Row[]> {
  const readEntry = createRowReader(context);

  function toRow(row: SourceRow): Row {
    if ('problem' in row) return { line: row.line, suppressions: [], rejection: row.problem };
    const { recipient, suppressions, rejection } = readEntry(row.columns, row.cells);
    return { line: row.line, recipient, suppressions, rejection };
  }

  let chunk: Row[] = [];
  let startBytes = 0;
  for await (const rows of source.rows) {
    for (const row of rows) {
      chunk.push(toRow(row));
      if (chunk.length < CHUNK_ROWS && bytesRead() - startBytes < CHUNK_BYTES) continue;
      yield chunk;
      chunk = [];
      startBytes = bytesRead();
      await nextTurn();
    }
    // An upload that is already buffered would otherwise be read without a break for urgent sends.
    await nextTurn();
  }
  if (chunk.length > 0) yield chunk;
}

/** Suppressions go first, and a row whose suppression is refused gets no profile, so it is never sendable. */
async function writeChunk(chunk: Row[], target: ImportTarget, dryRun: boolean): Promise<ChunkResult> {
  const addresses = chunk.flatMap((row) => row.suppressions.map((input) => ({ row, input })));
  let suppressed = 0;
  for (let start = 0; start < addresses.length; start += LIMITS.listItems) {
    const inputs = addresses.slice(start, start + LIMITS.listItems).map(({ input }) => input);
    const { rejected } = await target.suppress(inputs, dryRun);
    for (const rejection of rejected) addresses[start + rejection.index].row.rejection ??= rejection;
    suppressed += inputs.length - rejected.length;
  }

  const people = chunk.filter((row) => row.recipient && !row.rejection);
  if (people.length > 0) {
    const inputs = people.map((row) => row.recipient as RecipientInput);
    const { rejected } = await target.upsert(inputs, dryRun);
    for (const rejection of rejected) people[rejection.index].rejection = rejection;
  }

  // The stored profile of a rejected row may well be sendable.
  const unwilling = chunk.flatMap(({ recipient, rejection }) => (rejection && recipient?.optOuts ? recipient : []));
  if (unwilling.length > 0) await target.optOut(unwilling, dryRun);

  return {
    rows: chunk.length,
    imported: people.filter((row) => !row.rejection).length,
    suppressed,
    rejections: chunk.flatMap(({ line, rejection }) =>
      rejection ? { line, code: rejection.code, message: rejection.message } : [],
    ),
  };
}

export interface LoadObserver {
  bytesRead(): number;
  /** Called in the order of the file. */
  chunkWritten(result: ChunkResult): void;
}

/** Writes two chunks at a time, unless they share an id. Whatever fails, no write is still running when it ends. */
export async function load(
  source: Source,
  context: Context,
  target: ImportTarget,
  observer: LoadObserver,
): Promise<void> {
  const inFlight: { ids: Set<string>; result: Promise<ChunkResult> }[] = [];
  // The first chunk goes alone: if the target refuses it, nothing else has been written.
  let width = 1;

  async function settleOldest(): Promise<void> {
    const [{ result }] = inFlight.splice(0, 1);
    observer.chunkWritten(await result);
    width = 2;
  }

  try {
    for await (const chunk of chunksOf(source, context, observer.bytesRead)) {
      const ids = chunk.flatMap(({ recipient }) => recipient?.id ?? []);
      while (inFlight.some((earlier) => ids.some((id) => earlier.ids.has(id)))) await settleOldest();

      const result = writeChunk(chunk, target, context.options.dryRun);
      // A failure is thrown when the chunk's turn comes; until then it must not count as unhandled.
      result.catch(() => undefined);
      inFlight.push({ ids: new Set(ids), result });
      if (inFlight.length >= width) await settleOldest();
    }
    while (inFlight.length > 0) await settleOldest();
  } finally {
    for (const outcome of await Promise.allSettled(inFlight.map(({ result }) => result))) {
      if (outcome.status === 'fulfilled') observer.chunkWritten(outcome.value);
    }
  }
}
