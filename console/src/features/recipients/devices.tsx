import { useApi } from '../../api/hooks';
import { Device, Platform, RegisterDeviceDocument, UnregisterDeviceDocument } from '../../generated/graphql';
import { useForm } from '../../lib/use-form';
import { useSession } from '../../session/session';
import { Closable, ConfirmButton, DialogButton, FormDialog } from '../../ui/dialog';
import { SelectField, TextField } from '../../ui/fields';
import { Card } from '../../ui/layout';
import { Empty } from '../../ui/states';
import { Table } from '../../ui/table';
import { Time } from '../../ui/text';

const PLATFORMS: Record<Platform, string> = { FCM: 'Firebase', APNS: 'Apple', ONESIGNAL: 'OneSignal' };
const TOKEN_CHARACTERS = 16;

function AddDevice({ recipientId, onClose }: { recipientId: string } & Closable): JSX.Element {
  const { mutate } = useApi();
  const { values, bind } = useForm({ platform: 'FCM' as Platform, token: '' });
  return (
    <FormDialog
      title="Add a device"
      submitLabel="Add device"
      onSubmit={() => mutate(RegisterDeviceDocument, { recipientId, ...values })}
      onClose={onClose}
    >
      <SelectField label="Platform" options={Object.entries(PLATFORMS) as [Platform, string][]} {...bind('platform')} />
      <TextField
        label="Token"
        hint="If someone else has this token, it is taken from them."
        required
        {...bind('token')}
      />
    </FormDialog>
  );
}

export function Devices({ recipientId, devices }: { recipientId: string; devices: Device[] }): JSX.Element {
  const mayEdit = useSession().can('send');
  const { mutate } = useApi();
  return (
    <Card
      title="Devices"
      flush
      actions={
        mayEdit && (
          <DialogButton small label="Add a device">
            {(close) => <AddDevice recipientId={recipientId} onClose={close} />}
          </DialogButton>
        )
      }
    >
      <Table
        rows={devices}
        rowKey={({ token }) => token}
        empty={<Empty title="No devices">Push needs at least one.</Empty>}
        columns={[
          {
            header: 'Device',
            cell: ({ platform, token }) => (
              <>
                {PLATFORMS[platform]}
                <small title={token}>
                  {token.slice(0, TOKEN_CHARACTERS)}
                  {token.length > TOKEN_CHARACTERS && '…'}
                </small>
              </>
            ),
          },
          { header: 'Registered', cell: ({ registeredAt }) => <Time at={registeredAt} /> },
          mayEdit && {
            header: 'Actions',
            kind: 'actions',
            cell: ({ token }) => (
              <ConfirmButton
                small
                label="Remove"
                question="Remove this device?"
                danger
                onConfirm={() => mutate(UnregisterDeviceDocument, { recipientId, token })}
              >
                It gets no more pushes until the app registers it again.
              </ConfirmButton>
            ),
          },
        ]}
      />
    </Card>
  );
}
