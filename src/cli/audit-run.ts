import { once } from 'node:events';
import { DateTime } from 'luxon';
import { AUDIT_FORMATS, AuditEntry, printable } from './audit-formats';
import { Client, ClientFailure, createClient, ServerAccess } from './client';

export interface AuditFlags {
  address?: string;
  format: keyof typeof AUDIT_FORMATS;
  since?: string;
  until?: string;
  verify?: boolean;
}

export interface Terminal {
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream;
}

const HISTORY = `query ($recipientId: ID!, $after: String, $since: DateTime, $until: DateTime) {
  history(recipientId: $recipientId, first: 500, after: $after, since: $since, until: $until) {
    nodes { at type actor notificationId details }
    pageInfo { hasNextPage endCursor }
  }
}`;

interface HistoryPage {
  history: { nodes: AuditEntry[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
}

export async function* historyOf(
  client: Client,
  recipientId: string,
  period = {},
): AsyncGenerator<AuditEntry, void, undefined> {
  for (let after: string | null = null, more = true; more; ) {
    const page: HistoryPage = await client.request(HISTORY, { recipientId, after, ...period });
    yield* page.history.nodes;
    ({ hasNextPage: more, endCursor: after } = page.history.pageInfo);
  }
}

/** A day with no time stands for all of it. */
function boundOf(text: string | undefined, flag: '--since' | '--until'): string | undefined {
  if (text === undefined) return undefined;
  const time = DateTime.fromISO(text, { zone: 'utc' });
  if (!/^\d{4}-\d\d-\d\d/.test(text) || !time.isValid) {
    throw new ClientFailure(`${flag} must be a date or time such as 2022-06-15 or 2022-06-15T09:30+02:00.`);
  }
  return (flag === '--until' && !text.includes('T') ? time.endOf('day') : time).toISO();
}

async function ownerOf(client: Client, address: string): Promise<string> {
  const query = 'query ($address: String!) { ids: recipientIdsByAddress(address: $address) }';
  const { ids } = await client.request<{ ids: string[] }>(query, { address });
  if (ids.length === 1) return ids[0];
  throw new ClientFailure(
    ids.length === 0
      ? 'Nobody has or had that address.'
      : `Several recipients have or had that address. Name one: ${ids.join(', ')}`,
  );
}

async function verify(client: Client, recipientId: string): Promise<{ agrees: boolean; summary: string }> {
  const query = `query ($recipientId: ID!) {
    found: verifyHistory(recipientId: $recipientId) { agrees eventsScanned indexedEntries scannedEntries }
  }`;
  type Found = { agrees: boolean } & Record<'eventsScanned' | 'indexedEntries' | 'scannedEntries', number>;
  const { found } = await client.request<{ found: Found }>(query, { recipientId });
  const scan = `a scan of all ${found.eventsScanned.toLocaleString('en-US')} events`;
  const summary = found.agrees
    ? `Verified: ${scan} gives the same ${found.scannedEntries} entries as the index.`
    : `The index and the log disagree: ${scan} gives ${found.scannedEntries} entries, and the index ${found.indexedEntries}. "tidings rebuild" makes the index anew.`;
  return { agrees: found.agrees, summary };
}

/** Only the history goes to standard output, so that it can be saved or piped. Gives the exit code. */
export async function runAudit(
  options: AuditFlags & ServerAccess & { recipient?: string },
  { stdout, stderr }: Terminal = process,
): Promise<number> {
  const tell = (text: string): void => void stderr.write(`${printable(text)}\n`);
  const { recipient, address } = options;
  try {
    if ((recipient === undefined) === (address === undefined))
      throw new ClientFailure('Give either a recipient id or --address.');
    const period = { since: boundOf(options.since, '--since'), until: boundOf(options.until, '--until') };
    if (period.since && period.until && period.since > period.until)
      throw new ClientFailure('--since is after --until.');
    const client = createClient(options);
    const id = recipient ?? (await ownerOf(client, address as string));
    const { header, line } = AUDIT_FORMATS[options.format];

    let entries = 0;
    for await (const entry of historyOf(client, id, period)) {
      if (!stdout.write((entries++ === 0 ? header : '') + line(entry))) await once(stdout, 'drain');
    }
    const limited = period.since !== undefined || period.until !== undefined;
    if (entries === 0) {
      stdout.write(header);
      tell(`Nothing is recorded about "${id}"${limited ? ' in that period' : ''}.`);
    }
    const verdict = options.verify ? await verify(client, id) : undefined;
    if (verdict) tell(verdict.summary);
    return verdict?.agrees === false || (entries === 0 && !limited) ? 1 : 0;
  } catch (error) {
    if (!(error instanceof ClientFailure)) throw error;
    tell(error.message);
    return 1;
  }
}
