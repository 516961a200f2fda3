import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { basename } from 'node:path';
import { Command, Option } from 'commander';
import type { DoneLine, ErrorLine, ImportLine } from '../http/import/protocol';

/** Each is the query parameter of `POST /import` with the same name. */
export interface ImportFlags {
  /** By default from the file's extension. */
  format?: 'csv' | 'jsonl';
  dryRun?: boolean;
  map?: string[];
  country?: string;
  dateOrder?: 'dmy' | 'mdy';
  decimal?: 'point' | 'comma';
  encoding?: string;
  suppressions?: boolean;
  optOut?: string[];
  /** By default the file's name. */
  source?: string;
}

export interface ImportFileOptions extends ImportFlags {
  url: string;
  apiKey: string;
  /** A path, or `-` for standard input. */
  file: string;
  /** Gets the columns, the progress and each rejected row as they arrive. */
  onLine?(line: Exclude<ImportLine, DoneLine | ErrorLine>): void;
}

/** An import that did not finish. Its message is meant for the user. */
class ImportFailure extends Error {}

const RUN_AGAIN = 'Some rows may be stored; it is safe to run the import again.';

function endpointOf(url: string, file: string, flags: ImportFlags): URL {
  const endpoint = new URL(`${url.replace(/\/+$/, '')}/import`);
  const parameters = {
    ...flags,
    format: flags.format ?? (/\.(jsonl|ndjson|json)$/i.test(file) ? 'jsonl' : 'csv'),
    source: flags.source ?? (file === '-' ? undefined : basename(file)),
  };
  for (const [name, value] of Object.entries(parameters)) {
    for (const item of [value ?? []].flat()) endpoint.searchParams.append(name, String(item));
  }
  return endpoint;
}

/** Undefined for a pipe. */
async function sizeOf(file: string): Promise<number | undefined> {
  if (file === '-') return undefined;
  const stats = await stat(file).catch((error: Error) => {
    throw new ImportFailure(`Cannot read ${file}: ${error.message}`);
  });
  if (stats.isDirectory()) throw new ImportFailure(`${file} is a folder, not a file.`);
  return stats.isFile() ? stats.size : undefined;
}

async function* linesOf(response: IncomingMessage): AsyncGenerator<string, void, undefined> {
  let partial = '';
  for await (const text of response.setEncoding('utf8')) {
    const lines = (partial + text).split('\n');
    partial = lines.pop() as string;
    yield* lines;
  }
  if (partial !== '') yield partial;
}

async function readAnswer(response: IncomingMessage, onLine: ImportFileOptions['onLine']): Promise<DoneLine> {
  const accepted = response.statusCode === 200;
  const foreign = `The answer (HTTP ${response.statusCode}) is not from Tidings. Check TIDINGS_URL and any proxy.`;
  if (!/json/.test(response.headers['content-type'] ?? '')) throw new ImportFailure(foreign);

  for await (const text of linesOf(response)) {
    const line: ImportLine = JSON.parse(text);
    if (line.type === 'done') return line;
    if (!accepted) throw new ImportFailure((line as Partial<ErrorLine>).message ?? foreign);
    if (line.type === 'error') throw new ImportFailure(`${line.message} Rows before this point may be stored.`);
    onLine?.(line);
  }
  throw new ImportFailure(`The server stopped answering before the import ended. ${RUN_AGAIN}`);
}

/** Streams a file to a running server. Rejected rows are counted in the result; anything worse is an `ImportFailure`. */
export async function importFile({ url, apiKey, file, onLine, ...flags }: ImportFileOptions): Promise<DoneLine> {
  const endpoint = endpointOf(url, file, flags);
  await sizeOf(file);
  const { request } = endpoint.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const upload = request(endpoint, {
    method: 'POST',
    // Without keep-alive a server that refuses at once also closes at once, and its reason is lost to a reset.
    headers: {
      authorization: `Bearer ${apiKey}`,
      'content-type': 'application/octet-stream',
      connection: 'keep-alive',
    },
  });
  const input = file === '-' ? process.stdin : createReadStream(file);
  let answered = false;

  try {
    return await new Promise<DoneLine>((resolve, reject) => {
      input.on('error', (error: Error) => reject(new ImportFailure(`Cannot read ${file}: ${error.message}`)));
      upload.on('error', (error) => answered || reject(error));
      upload.on('response', (response) => {
        answered = true;
        readAnswer(response, onLine).then(resolve, reject);
      });
      input.pipe(upload);
    });
  } catch (error) {
    if (error instanceof ImportFailure) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw new ImportFailure(
      answered || code === 'ECONNRESET' || code === 'EPIPE'
        ? `The connection to ${endpoint.origin} broke (${message}). ${RUN_AGAIN}`
        : `Cannot reach Tidings at ${endpoint.origin} (${message}). Is it running, and is TIDINGS_URL right?`,
    );
  } finally {
    input.destroy();
    upload.destroy();
  }
}

function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? one : many}`;
}

function summaryOf({ rows, imported, suppressed, rejected, unlisted, dryRun }: DoneLine): string {
  const outcomes = [
    `${count(imported, 'recipient')} imported`,
    `${count(suppressed, 'address', 'addresses')} suppressed`,
    `${count(rejected, 'row')} rejected${unlisted > 0 ? ` (${unlisted.toLocaleString('en-US')} not listed)` : ''}`,
  ];
  return `${dryRun ? 'Dry run, nothing stored. ' : ''}${count(rows, 'row')} read: ${outcomes.join(', ')}.`;
}

/** Headers and values come from the file, and must not be able to drive the terminal. */
function printable(text: string): string {
  return `${text.replace(/\p{Cc}/gu, ' ')}\n`;
}

interface Terminal {
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream & { isTTY?: boolean };
}

/** Imports a file, with the report on standard output and progress on standard error. Gives the exit code. */
export async function runImport(options: ImportFileOptions, { stdout, stderr }: Terminal = process): Promise<number> {
  const { SingleBar } = await import('cli-progress');
  const { clearLine, cursorTo } = await import('node:readline');
  // It draws nothing unless the stream is a terminal.
  const bar = new SingleBar({
    stream: stderr,
    format: '[{bar}] {percentage}% | {rows} | {eta_formatted} left',
    clearOnComplete: true,
    linewrap: true,
    barsize: 30,
  });

  function print(text: string): void {
    if (stderr.isTTY && cursorTo(stderr, 0)) clearLine(stderr, 0);
    stdout.write(printable(text));
  }

  try {
    const totalBytes = await sizeOf(options.file);
    const done = await importFile({
      ...options,
      onLine(line) {
        if (line.type === 'columns') {
          for (const { header, field } of line.columns) print(`${header || '(no header)'} -> ${field}`);
          if (totalBytes) bar.start(totalBytes, 0, { rows: count(0, 'row') });
        }
        if (line.type === 'progress') bar.update(line.bytes, { rows: count(line.rows, 'row') });
        if (line.type === 'rejected') print(`Line ${line.line}: ${line.message} [${line.code}]`);
      },
    }).finally(() => bar.stop());
    print(summaryOf(done));
    return done.rejected > 0 ? 1 : 0;
  } catch (error) {
    if (!(error instanceof ImportFailure)) throw error;
    stderr.write(printable(error.message));
    return 1;
  }
}

const HELP = `
Fields for --map:
  id, name, email, phone, locale, timeZone   The profile. Only id is required.
  attributes.NAME[:TYPE], :TYPE              An attribute: text, number, boolean, date or json.
  unsubscribed, subscribed, status           Consent. Add .CATEGORY or .CHANNEL to narrow it.
  suppressed[.CHANNEL]                       Blocks the row's addresses.
  attributes, optOuts, ignore                A JSON object, a list of opt-outs, or nothing.
  address, channel, note                     With --suppressions.

Examples:
  tidings import people.csv --dry-run
  tidings import crm.csv --map "Customer No=id" --map "No ads=unsubscribed.marketing" --country GB
  tidings import bounces.txt --suppressions

The server is at TIDINGS_URL, and the key is TIDINGS_API_KEY. An import is safe to run again: empty cells leave
stored values alone, and nobody is opted back in. The exit code is 1 if it fails or any row is rejected.`;

export function addImportCommand(program: Command): void {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  program
    .command('import')
    .description('import recipients, opt-outs and suppressions into a running server')
    .argument('<file>', 'a CSV or JSON Lines file, or - for standard input')
    .allowExcessArguments(false)
    .option('--dry-run', 'check every row and store nothing')
    .option('--map <column=field>', 'say what a column holds (repeatable)', collect)
    .option('--country <code>', 'country of phone numbers in national form, such as US')
    .addOption(new Option('--date-order <order>', 'how to read 01/02/2024').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal <mark>', 'the decimal mark, to read 1.234 or 1,234').choices(['point', 'comma']))
    .option('--encoding <name>', 'such as windows-1252 or utf-16le (default: utf-8)')
    .addOption(new Option('--format <format>', 'by default from the extension').choices(['csv', 'jsonl']))
    .option('--suppressions', 'the file is a list of addresses to block')
    .option('--opt-out <scope>', 'opt every row out of all, a category or a channel (repeatable)', collect)
    .option('--source <name>', "what the evidence of opt-outs calls this import (default: the file's name)")
    .addHelpText('after', HELP)
    .action(async (file: string, flags: ImportFlags) => {
      const { serverAccess } = await import('./settings');
      const { url, apiKey } = serverAccess();
      process.exitCode = await runImport({ url, apiKey, file, ...flags });
    });
}
