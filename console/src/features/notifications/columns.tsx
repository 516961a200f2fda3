import { Link } from 'react-router-dom';
import type { ListedFragment } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { links } from '../../lib/links';
import { StatusBadge } from '../../ui/badge';
import type { Column } from '../../ui/table';
import { Reason, Time } from '../../ui/text';

export const NOTIFICATION_COLUMNS: Column<ListedFragment>[] = [
  {
    header: 'Updated',
    cell: ({ id, updatedAt }) => (
      <Link to={links.notification(id)}>
        <Time at={updatedAt} />
      </Link>
    ),
  },
  { header: 'Recipient', cell: ({ recipientId }) => <Link to={links.recipient(recipientId)}>{recipientId}</Link> },
  { header: 'Template', cell: ({ templateId }) => templateId },
  { header: 'Channel', cell: ({ channel }) => humanize(channel) },
  { header: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  { header: 'Reason', cell: ({ reason }) => reason && <Reason code={reason} /> },
  { header: 'Provider', cell: ({ provider }) => provider },
];
