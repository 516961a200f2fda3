import { Link } from 'react-router-dom';
import { useData } from '../../api/hooks';
import { DeadLetterFilter, DeadLetterGroupsDocument, DeadLettersDocument } from '../../generated/graphql';
import { formatCount, humanize } from '../../lib/format';
import { links, withQuery } from '../../lib/links';
import { useAddress, useCursor } from '../../lib/use-address';
import { CHANNELS } from '../../lib/vocabulary';
import { useSession } from '../../session/session';
import { Button, LinkButton } from '../../ui/button';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded, Notice } from '../../ui/states';
import { PagedTable, Table } from '../../ui/table';
import { Reason, Time } from '../../ui/text';
import { NOTIFICATION_COLUMNS } from '../notifications/columns';
import { DeadLetterActions } from './dead-letter-actions';

function Letters({ filter }: { filter: DeadLetterFilter }): JSX.Element {
  const { can } = useSession();
  const result = useData(DeadLettersDocument, { filter, after: useCursor().after });
  const actions = (
    <>
      {filter.reason && (
        <LinkButton small to={withQuery('/dead-letters', { jobId: filter.jobId })}>
          Show all
        </LinkButton>
      )}
      <Button small onClick={result.reload}>
        Refresh
      </Button>
    </>
  );
  return (
    <Card title={filter.reason ? humanize(filter.reason) : 'Every dead letter'} flush actions={actions}>
      <Loaded result={result}>
        {({ deadLetters }) => (
          <PagedTable
            connection={deadLetters}
            rowKey={({ id }) => id}
            empty={<Empty title="None left" />}
            columns={[
              ...NOTIFICATION_COLUMNS,
              can('administer') && {
                header: 'Actions',
                kind: 'actions',
                cell: ({ id, reason }) => <DeadLetterActions filter={{ ids: [id], reason }} count={1} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function DeadLettersPage(): JSX.Element {
  const { can } = useSession();
  const address = useAddress();
  const jobId = address.get('jobId') || undefined;
  const result = useData(DeadLetterGroupsDocument, { filter: { jobId } }, { pollMs: 5000 });
  return (
    <Page title="Dead letters" summary="Messages that could not be sent. Mend the cause, then replay them.">
      {jobId && (
        <Notice
          action={
            <LinkButton small to="/dead-letters">
              Show all
            </LinkButton>
          }
        >
          Only those of <Link to={links.job(jobId)}>one campaign</Link> are shown.
        </Notice>
      )}
      <Card flush>
        <Loaded result={result}>
          {({ deadLetterGroups }) => (
            <Table
              rows={deadLetterGroups}
              rowKey={({ reason, channel }) => `${reason} ${channel}`}
              empty={<Empty title="No dead letters">Nothing needs your attention.</Empty>}
              columns={[
                { header: 'Reason', cell: ({ reason }) => <Reason code={reason} explained /> },
                { header: 'Channel', cell: ({ channel }) => humanize(channel) },
                {
                  header: 'Messages',
                  kind: 'number',
                  cell: ({ reason, channel, count }) => (
                    <Link to={withQuery('/dead-letters', { jobId, reason, channel })}>{formatCount(count)}</Link>
                  ),
                },
                { header: 'Latest', cell: ({ latestAt }) => <Time at={latestAt} /> },
                can('administer') && {
                  header: 'Actions',
                  kind: 'actions',
                  cell: ({ reason, channel, count }) => (
                    <DeadLetterActions filter={{ jobId, reason, channel }} count={count} />
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
      {Boolean(result.data?.deadLetterGroups.length) && (
        <Letters
          filter={{ jobId, reason: address.get('reason') || undefined, channel: address.oneOf('channel', CHANNELS) }}
        />
      )}
    </Page>
  );
}
