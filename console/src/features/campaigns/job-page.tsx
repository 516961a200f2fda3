import { Link, useParams } from 'react-router-dom';
import { useData, useLive } from '../../api/hooks';
import { JobDocument, JobProgressDocument, ProgressFragment as Job } from '../../generated/graphql';
import { formatCount, humanize, people, plural } from '../../lib/format';
import { links, withQuery } from '../../lib/links';
import { useSession } from '../../session/session';
import { StatusBadge } from '../../ui/badge';
import { LinkButton } from '../../ui/button';
import { Card, Facts, Missing, Page } from '../../ui/layout';
import { Empty, Loaded, Notice } from '../../ui/states';
import { Table } from '../../ui/table';
import { Reason, Time } from '../../ui/text';
import { JobControls } from './job-controls';
import { JobProgress } from './job-progress';
import { isFinal } from './progress';

function Reasons({ job }: { job: Job }): JSX.Element {
  const { can } = useSession();
  return (
    <Card
      title="Skips, delays and failures"
      flush
      actions={
        job.failed > 0 &&
        can('audit') && (
          <LinkButton small to={withQuery('/dead-letters', { jobId: job.id })}>
            Dead letters
          </LinkButton>
        )
      }
    >
      <Table
        rows={job.reasons}
        rowKey={({ status, reason }) => `${status} ${reason}`}
        empty={<Empty title={isFinal(job) ? 'None' : 'None so far'} />}
        columns={[
          { header: 'Reason', cell: ({ reason }) => <Reason code={reason} explained /> },
          { header: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
          {
            header: 'Messages',
            kind: 'number',
            cell: ({ status, reason, count }) =>
              can('seePeople') ? (
                <Link to={withQuery('/notifications', { jobId: job.id, status, reason })}>{formatCount(count)}</Link>
              ) : (
                formatCount(count)
              ),
          },
        ]}
      />
    </Card>
  );
}

function Details({ job }: { job: Job }): JSX.Element {
  const { can } = useSession();
  const template = `${job.templateId}, version ${job.templateVersion}`;
  return (
    <Card
      title="Details"
      actions={
        can('seePeople') && (
          <LinkButton small to={withQuery('/notifications', { jobId: job.id })}>
            Notifications
          </LinkButton>
        )
      }
    >
      <Facts
        facts={[
          [
            'Template',
            can('seeTemplates') ? (
              <Link to={links.template(job.templateId, job.templateVersion)}>{template}</Link>
            ) : (
              template
            ),
          ],
          ['Channels', job.channels.map(humanize).join(', ')],
          ['Priority', humanize(job.priority)],
          [
            'Audience',
            job.status === 'COMPLETED'
              ? people(job.scanned)
              : `${formatCount(job.scanned)} scanned of about ${people(job.estimatedRecipients)}`,
          ],
          ['Reached by an earlier launch', job.skippedDuplicate > 0 && plural(job.skippedDuplicate, 'message')],
          [
            'Launched',
            <>
              <Time at={job.launchedAt} /> by {job.launchedBy}
            </>,
          ],
          ['Start', <Time at={job.startsAt} />],
          ['Finished', job.finishedAt && <Time at={job.finishedAt} />],
          ['Job id', <code>{job.id}</code>],
        ]}
      />
    </Card>
  );
}

/** The subscription ends with the job. Receipts and replays come later, and show through `polled`. */
function FollowedJob({ polled }: { polled: Job }): JSX.Element {
  const { can } = useSession();
  const job = useLive(JobProgressDocument, { id: polled.id }, isFinal(polled))?.jobProgress ?? polled;
  const mayControl = can('administer') || (can('market') && job.priority === 'BULK');
  return (
    <Page
      title={job.campaignId}
      parent={['Campaigns', '/campaigns']}
      badge={<StatusBadge status={job.status} />}
      actions={mayControl && !isFinal(job) && <JobControls job={job} />}
    >
      {job.status === 'PAUSED' && job.pauseReason && job.pauseReason !== 'REQUESTED' && (
        <Notice tone="warn">
          It paused by itself: {humanize(job.pauseReason).toLowerCase()}. Look into the reasons below before you resume.
        </Notice>
      )}
      <JobProgress job={job} />
      <div className="columns">
        <Reasons job={job} />
        <Details job={job} />
      </div>
    </Page>
  );
}

export function JobPage(): JSX.Element {
  const { id = '' } = useParams();
  const result = useData(JobDocument, { id }, { pollMs: 5000 });
  return (
    <Loaded result={result}>
      {({ job }) =>
        job ? <FollowedJob polled={job} /> : <Missing title="Campaign not found">No job has this id.</Missing>
      }
    </Loaded>
  );
}
