import { Link, useParams } from 'react-router-dom';
import { useApi, useData } from '../../api/hooks';
import { CancelNotificationDocument, NotificationDocument, NotificationQuery } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { links } from '../../lib/links';
import { useSession } from '../../session/session';
import { StatusBadge } from '../../ui/badge';
import { LinkButton } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { Card, Facts, Missing, Page } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { Reason, Time } from '../../ui/text';
import { SentMessage } from './sent-message';

function Details({ notification }: { notification: NonNullable<NotificationQuery['notification']> }): JSX.Element {
  const { can } = useSession();
  const { mutate } = useApi();
  const { id, recipientId, templateId, templateVersion, status, reason, jobId, dueAt } = notification;
  const actions = (
    <>
      {can('audit') && <LinkButton to={links.recipient(recipientId, 'history')}>Recipient&apos;s history</LinkButton>}
      {can('send') && (status === 'QUEUED' || status === 'DEFERRED') && (
        <ConfirmButton
          label="Cancel message"
          question="Cancel this message?"
          danger
          onConfirm={() => mutate(CancelNotificationDocument, { id })}
        >
          It will not be sent, unless it is already with a provider.
        </ConfirmButton>
      )}
    </>
  );
  return (
    <Page
      title={`${humanize(notification.channel)} to ${recipientId}`}
      parent={['Notifications', '/notifications']}
      badge={<StatusBadge status={status} />}
      actions={actions}
    >
      <div className="columns">
        <Card title="The message as sent">
          <SentMessage notification={notification} />
        </Card>
        <Card title="Details">
          <Facts
            facts={[
              ['Reason', reason && <Reason code={reason} explained />],
              ['Waits until', status === 'DEFERRED' && dueAt && <Time at={dueAt} />],
              ['Recipient', <Link to={links.recipient(recipientId)}>{recipientId}</Link>],
              [
                'Template',
                <Link to={links.template(templateId, templateVersion)}>
                  {templateId}, version {templateVersion}
                </Link>,
              ],
              ['Campaign job', jobId && can('seeJobs') ? <Link to={links.job(jobId)}>{jobId}</Link> : jobId],
              ['Category', notification.category],
              ['Priority', humanize(notification.priority)],
              ['Provider', notification.provider],
              ['Attempts', notification.attempts],
              ['Accepted', <Time at={notification.queuedAt} />],
              ['Updated', <Time at={notification.updatedAt} />],
              ['ID', <code>{id}</code>],
            ]}
          />
        </Card>
      </div>
    </Page>
  );
}

export function NotificationPage(): JSX.Element {
  const { id = '' } = useParams();
  const result = useData(NotificationDocument, { id }, { pollMs: 1500 });
  return (
    <Loaded result={result}>
      {({ notification }) =>
        notification ? (
          <Details notification={notification} />
        ) : (
          <Missing title="Notification not found">No notification has this id.</Missing>
        )
      }
    </Loaded>
  );
}
