import { Link } from 'react-router-dom';
import { useData } from '../../api/hooks';
import { JobsDocument } from '../../generated/graphql';
import { formatCount, humanize } from '../../lib/format';
import { links } from '../../lib/links';
import { useAddress, useCursor } from '../../lib/use-address';
import { useSession } from '../../session/session';
import { StatusBadge } from '../../ui/badge';
import { LinkButton } from '../../ui/button';
import { TextFilter } from '../../ui/filters';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { PagedTable } from '../../ui/table';
import { Time } from '../../ui/text';
import { ProgressMeter } from './progress';

export function CampaignsPage(): JSX.Element {
  const { can } = useSession();
  const campaignId = useAddress().get('name') || undefined;
  const result = useData(JobsDocument, { campaignId, after: useCursor().after }, { pollMs: 2000 });
  return (
    <Page
      title="Campaigns"
      summary="One template, sent to everyone who matches a filter."
      actions={
        can('market') && (
          <LinkButton kind="primary" to="/campaigns/new">
            New campaign
          </LinkButton>
        )
      }
    >
      <div className="filters">
        <TextFilter name="name" label="Campaign name" placeholder="The whole name" />
      </div>
      <Card flush>
        <Loaded result={result}>
          {({ jobs }) => (
            <PagedTable
              connection={jobs}
              rowKey={({ id }) => id}
              empty={
                <Empty title={campaignId ? 'No campaign has this name' : 'No campaigns yet'}>
                  Each launch is listed here with its progress.
                </Empty>
              }
              columns={[
                {
                  header: 'Campaign',
                  cell: (job) => (
                    <>
                      <Link to={links.job(job.id)}>{job.campaignId}</Link>
                      <small>
                        {job.templateId} · {job.channels.map(humanize).join(', ')}
                      </small>
                    </>
                  ),
                },
                { header: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
                { header: 'Progress', cell: (job) => <ProgressMeter job={job} /> },
                { header: 'Sent', kind: 'number', cell: ({ sent }) => formatCount(sent) },
                { header: 'Failed', kind: 'number', cell: ({ failed }) => formatCount(failed) },
                { header: 'Start', cell: ({ startsAt }) => <Time at={startsAt} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
