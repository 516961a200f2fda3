import { FormEvent, useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { useData } from '../../api/hooks';
import { NotificationFilter, NotificationsDocument } from '../../generated/graphql';
import { instantOf } from '../../lib/format';
import { links } from '../../lib/links';
import { useAddress, useCursor } from '../../lib/use-address';
import { CHANNELS, PRIORITIES, REASONS, STATUSES } from '../../lib/vocabulary';
import { useSession } from '../../session/session';
import { Button } from '../../ui/button';
import { TextField } from '../../ui/fields';
import { ChoiceFilter, TextFilter, TimeFilter } from '../../ui/filters';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { PagedTable } from '../../ui/table';
import { NOTIFICATION_COLUMNS } from './columns';
import { SendButton } from './send-dialog';

export function NotificationResults({ filter }: { filter: NotificationFilter }): JSX.Element {
  const result = useData(NotificationsDocument, { filter, after: useCursor().after });
  return (
    <Card
      title="Newest first"
      flush
      actions={
        <Button small onClick={result.reload}>
          Refresh
        </Button>
      }
    >
      <Loaded result={result}>
        {({ notifications }) => (
          <PagedTable
            connection={notifications}
            rowKey={({ id }) => id}
            columns={NOTIFICATION_COLUMNS}
            empty={<Empty title="No notifications found" />}
          />
        )}
      </Loaded>
    </Card>
  );
}

function OpenById(): JSX.Element {
  const navigate = useNavigate();
  const [id, setId] = useState('');
  function open(event: FormEvent): void {
    event.preventDefault();
    navigate(links.notification(id.trim()));
  }
  return (
    <form onSubmit={open}>
      <TextField
        bare
        label="Open a notification by its id"
        placeholder="Open by id"
        required
        value={id}
        onChange={setId}
      />
    </form>
  );
}

export function NotificationsPage(): JSX.Element {
  const { can } = useSession();
  const { get, oneOf } = useAddress();
  const filter: NotificationFilter = {
    ...Object.fromEntries(
      ['recipientId', 'templateId', 'jobId', 'reason', 'provider'].map((name) => [name, get(name) || undefined]),
    ),
    ...{
      status: oneOf('status', STATUSES),
      channel: oneOf('channel', CHANNELS),
      priority: oneOf('priority', PRIORITIES),
    },
    ...{ since: instantOf(get('since')), until: instantOf(get('until')) },
  };
  return (
    <Page
      title="Notifications"
      summary="Every message, and what became of it."
      actions={
        <>
          <OpenById />
          {can('send') && <SendButton kind="primary" />}
        </>
      }
    >
      <div className="filters">
        <TextFilter name="recipientId" label="Recipient id" />
        <TextFilter name="templateId" label="Template id" />
        <TextFilter name="jobId" label="Job id" />
        <ChoiceFilter name="status" label="Status" options={STATUSES} />
        <TextFilter name="reason" label="Reason" suggestions={Object.keys(REASONS)} />
        <ChoiceFilter name="channel" label="Channel" options={CHANNELS} />
        <ChoiceFilter name="priority" label="Priority" options={PRIORITIES} />
        <TextFilter name="provider" label="Provider" />
        <TimeFilter name="since" label="From" />
        <TimeFilter name="until" label="Until" />
      </div>
      <NotificationResults filter={filter} />
    </Page>
  );
}
