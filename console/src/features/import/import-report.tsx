import { download } from '../../lib/download';
import { formatCount, plural } from '../../lib/format';
import { Button } from '../../ui/button';
import { Card, Stat } from '../../ui/layout';
import { Notice } from '../../ui/states';
import { Table } from '../../ui/table';
import type { Report } from './upload';

const SHOWN_REJECTIONS = 100;

export function ImportReport({ report: { columns, rejected, done, failure } }: { report: Report }): JSX.Element {
  const namesFlag = [failure, ...rejected.map(({ message }) => message)].some((message) =>
    /\W--\w/.test(message ?? ''),
  );
  const saveRejections = (): void =>
    download('rejected-rows.txt', rejected.map(({ line, message }) => `Line ${line}: ${message}\n`).join(''));
  return (
    <div className="stack loose">
      {failure && <Notice tone="bad">{failure}</Notice>}
      {namesFlag && (
        <p className="muted">
          Flags such as <code>--map</code> and <code>--country</code> stand for the fields on this page.
        </p>
      )}
      {done && (
        <>
          <Notice tone={done.rejected > 0 ? 'warn' : 'good'}>
            {done.dryRun ? 'The file was checked, and nothing was stored.' : 'The import has finished.'}
            {done.rejected > 0 &&
              ' A rejected row stores neither its profile nor its opt-outs, so mend such rows and import again before you send.'}
          </Notice>
          <div className="stats">
            <Stat
              label={done.dryRun ? 'Would import' : 'Imported'}
              value={formatCount(done.imported)}
              note={`Of ${plural(done.rows, 'row')}`}
            />
            <Stat label={done.dryRun ? 'Would suppress' : 'Suppressed'} value={formatCount(done.suppressed)} />
            <Stat
              label="Rejected"
              value={formatCount(done.rejected)}
              note={done.unlisted > 0 && `${formatCount(done.unlisted)} not listed`}
            />
          </div>
        </>
      )}
      {rejected.length > 0 && (
        <Card
          title={rejected.length > SHOWN_REJECTIONS ? `The first ${SHOWN_REJECTIONS} rejected rows` : 'Rejected rows'}
          flush
          actions={
            <Button small onClick={saveRejections}>
              Download the list
            </Button>
          }
        >
          <Table
            rows={rejected.slice(0, SHOWN_REJECTIONS)}
            rowKey={(_, index) => index}
            columns={[
              { header: 'Line', cell: ({ line }) => line },
              { header: 'Problem', cell: ({ message }) => message },
            ]}
          />
        </Card>
      )}
      {columns.length > 0 && (
        <Card title="Columns" flush>
          <Table
            rows={columns}
            rowKey={(_, index) => index}
            columns={[
              { header: 'In the file', cell: ({ header }) => header },
              { header: 'Stored as', cell: ({ field }) => <code>{field}</code> },
            ]}
          />
        </Card>
      )}
    </div>
  );
}
