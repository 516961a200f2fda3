import { AUDIT_FORMATS, AuditEntry } from '../../../../src/cli/audit-formats';
import { useApi, useData } from '../../api/hooks';
import { HistoryDocument, VerifyHistoryDocument } from '../../generated/graphql';
import { download } from '../../lib/download';
import { formatCount, instantOf, plural } from '../../lib/format';
import { useAddress, useCursor } from '../../lib/use-address';
import { ActionButton } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { TimeFilter } from '../../ui/filters';
import { Card } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { toast } from '../../ui/toasts';
import { Timeline } from './timeline';

const PAGE_ENTRIES = 100;
const EXPORT_PAGE_ENTRIES = 1000;

export function RecipientHistory({ recipientId }: { recipientId: string }): JSX.Element {
  const { query } = useApi();
  const address = useAddress();
  const range = { recipientId, since: instantOf(address.get('since')), until: instantOf(address.get('until')) };
  const result = useData(HistoryDocument, { ...range, first: PAGE_ENTRIES, after: useCursor().after });

  async function exportAs(extension: 'jsonl' | 'csv'): Promise<void> {
    const entries: AuditEntry[] = [];
    for (let after: string | null | undefined, more = true; more; ) {
      const { nodes, pageInfo } = (await query(HistoryDocument, { ...range, first: EXPORT_PAGE_ENTRIES, after }))
        .history;
      entries.push(...(nodes as AuditEntry[]));
      [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
    }
    const { header, line } = AUDIT_FORMATS[extension];
    download(`history-${recipientId}.${extension}`, header + entries.map(line).join(''));
    toast(`Exported ${plural(entries.length, 'entry', 'entries')}.`);
  }

  async function verify(): Promise<void> {
    const { agrees, eventsScanned, indexedEntries, scannedEntries } = (
      await query(VerifyHistoryDocument, { recipientId })
    ).verifyHistory;
    if (!agrees)
      throw new Error(
        `They disagree: this history has ${formatCount(
          indexedEntries,
        )} entries, and a scan of the log gives ${formatCount(scannedEntries)}.`,
      );
    toast(`This history agrees with a scan of ${plural(eventsScanned, 'event')}.`);
  }

  const actions = (
    <>
      <ConfirmButton small label="Verify" question="Check this history against the whole log?" onConfirm={verify}>
        It reads every event without the index, which takes a while on a large log.
      </ConfirmButton>
      <ActionButton small action={() => exportAs('jsonl')}>
        Export JSON Lines
      </ActionButton>
      <ActionButton small action={() => exportAs('csv')}>
        Export CSV
      </ActionButton>
    </>
  );
  return (
    <>
      <div className="filters">
        <TimeFilter name="since" label="From" />
        <TimeFilter name="until" label="Until" />
      </div>
      <Card title="History, oldest first" flush actions={actions}>
        <Loaded result={result}>
          {({ history }) => <Timeline connection={history} empty={<Empty title="Nothing happened in this period" />} />}
        </Loaded>
      </Card>
    </>
  );
}
