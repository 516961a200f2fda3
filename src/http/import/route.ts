import { IncomingMessage, ServerResponse } from 'node:http';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import { statusOf } from '../respond';
import { openCsv } from './csv-source';
import { fieldName } from './fields';
import { openJsonLines } from './jsonl-source';
import { readLines } from './lines';
import { ChunkResult, ImportTarget, load } from './loader';
import { parseOptions } from './options';
import { DoneLine, ImportLine } from './protocol';

export type { ImportTarget } from './loader';

const HEADERS = { 'content-type': 'application/x-ndjson', 'cache-control': 'no-store' };
const MESSAGE_CHARACTERS = 500;

function encode(line: ImportLine): string {
  return `${JSON.stringify(line)}\n`;
}

/**
 * A browser reads nothing until its upload ends, so this never waits for the answer to drain. What piles up is
 * bounded instead: rejections are capped, and progress is dropped while the client is not reading.
 */
async function run(
  url: string,
  body: AsyncIterator<Buffer>,
  response: ServerResponse,
  target: ImportTarget,
): Promise<void> {
  const options = parseOptions(new URL(url, 'http://localhost').searchParams);
  const context = { options, categoryIds: target.categoryIds };

  let bytes = 0;
  async function* counted(): AsyncGenerator<Buffer> {
    // Leaving a `for await` early would destroy the request, and with it the way to answer.
    for (let next = await body.next(); !next.done; next = await body.next()) {
      bytes += next.value.length;
      yield next.value;
    }
  }
  const open = options.format === 'csv' ? openCsv : openJsonLines;
  const source = await open(readLines(counted(), options.encoding), context);

  // The status is held back until the first rows are stored, so that an early failure can still set it.
  function send(line: ImportLine): void {
    if (!response.headersSent) {
      const columns = source.columns.map(({ header, field }) => ({ header, field: fieldName(field) }));
      response.writeHead(200, HEADERS).write(encode({ type: 'columns', columns }));
    }
    response.write(encode(line));
  }

  const { dryRun } = options;
  const done: DoneLine = { type: 'done', rows: 0, imported: 0, rejected: 0, unlisted: 0, suppressed: 0, dryRun };
  function chunkWritten({ rows, imported, suppressed, rejections }: ChunkResult): void {
    done.rows += rows;
    done.imported += imported;
    done.suppressed += suppressed;
    for (const { line, code, message } of rejections) {
      if (++done.rejected > LIMITS.importListedRejections) done.unlisted++;
      else send({ type: 'rejected', line, code, message: message.slice(0, MESSAGE_CHARACTERS) });
    }
    if (response.writableLength < response.writableHighWaterMark) send({ type: 'progress', rows: done.rows, bytes });
  }

  await load(source, context, target, { bytesRead: () => bytes, chunkWritten });
  send(done);
}

function sendError(response: ServerResponse, error: unknown): void {
  const { code, message } =
    error instanceof Refusal
      ? error
      : { code: 'INTERNAL' as const, message: 'The import failed inside the server. It is safe to run it again.' };
  const text = encode({ type: 'error', code, message });
  if (!response.headersSent) {
    const status = error instanceof Refusal ? statusOf(error) : 500;
    // With a length, the answer is whole for a client that stops uploading when it sees the status.
    response.writeHead(status, { ...HEADERS, 'content-length': Buffer.byteLength(text) });
  }
  response.write(text);
}

/** A browser shows a network error, not the answer, if the connection closes before its upload ends. */
async function discard(body: AsyncIterator<Buffer>): Promise<void> {
  while (!(await body.next()).done) continue;
}

/** `POST /import`, already authenticated. It always answers; an unexpected error is then rethrown for the log. */
export async function handleImport(
  request: IncomingMessage,
  response: ServerResponse,
  target: ImportTarget,
): Promise<void> {
  const body = request[Symbol.asyncIterator]();
  try {
    await run(request.url ?? '', body, response, target);
  } catch (error) {
    if (request.aborted && (error as NodeJS.ErrnoException).code === 'ECONNRESET') return;
    sendError(response, error);
    await discard(body).catch(() => undefined);
    if (!(error instanceof Refusal)) throw error;
  } finally {
    response.end();
  }
}
