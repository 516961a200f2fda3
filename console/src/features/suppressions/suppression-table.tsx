import { useState } from 'react';
import { useApi } from '../../api/hooks';
import { LiftSuppressionDocument, SuppressionFragment } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { useSession } from '../../session/session';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { Table } from '../../ui/table';
import { Reason, Time } from '../../ui/text';

function LiftDialog({
  suppression: { id, address },
  onClose,
}: { suppression: SuppressionFragment } & Closable): JSX.Element {
  const { mutate } = useApi();
  const [note, setNote] = useState('');
  return (
    <FormDialog
      title="Lift this suppression?"
      submitLabel="Lift"
      danger
      onSubmit={() => mutate(LiftSuppressionDocument, { id, note: note || undefined })}
      onClose={onClose}
    >
      <p>
        Messages go to {address ?? 'this address'} again. Writing to someone who complained or replied STOP can harm
        your standing with providers.
      </p>
      <TextField label="Note" placeholder="Optional" value={note} onChange={setNote} />
    </FormDialog>
  );
}

export function SuppressionTable({ rows, empty }: { rows: SuppressionFragment[]; empty?: JSX.Element }): JSX.Element {
  const { can } = useSession();
  return (
    <Table
      {...{ rows, empty }}
      rowKey={({ id }) => id}
      columns={[
        {
          header: 'Address',
          cell: ({ address, channel }) => (
            <>
              {address ?? <span className="muted">Kept only as a hash</span>}
              <small>{humanize(channel)}</small>
            </>
          ),
        },
        { header: 'Reason', cell: ({ reason }) => <Reason code={reason} /> },
        { header: 'Since', cell: ({ since }) => <Time at={since} /> },
        can('administer') && {
          header: 'Actions',
          kind: 'actions',
          cell: (suppression) => (
            <DialogButton small label="Lift">
              {(close) => <LiftDialog suppression={suppression} onClose={close} />}
            </DialogButton>
          ),
        },
      ]}
    />
  );
}
