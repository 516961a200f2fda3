import { useApi, useData } from '../../api/hooks';
import { ApiKeysDocument, RevokeApiKeyDocument } from '../../generated/graphql';
import { formatCount, formatTime, humanize } from '../../lib/format';
import { useSession } from '../../session/session';
import { Badge } from '../../ui/badge';
import { ConfirmButton } from '../../ui/dialog';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { Table } from '../../ui/table';
import { Time } from '../../ui/text';
import { NewKeyButton } from './new-key-button';

export function ApiKeysPage(): JSX.Element {
  const mayEdit = useSession().can('administer');
  const { mutate } = useApi();
  const result = useData(ApiKeysDocument, {});
  return (
    <Page
      title="API keys"
      summary="Give each person and service a key of their own, so that history names who acted."
      actions={mayEdit && <NewKeyButton />}
    >
      <Card flush>
        <Loaded result={result}>
          {({ apiKeys }) => (
            <Table
              rows={apiKeys}
              rowKey={({ id }) => id}
              empty={
                <Empty title="No keys yet">Only the admin key from the server&apos;s settings works so far.</Empty>
              }
              columns={[
                {
                  header: 'Key',
                  cell: ({ id, name }) => (
                    <>
                      {name}
                      <small>key:{id}</small>
                    </>
                  ),
                },
                { header: 'Role', cell: ({ role }) => humanize(role) },
                {
                  header: 'Rate limit',
                  cell: ({ ratePerSecond }) =>
                    ratePerSecond == null ? null : `${formatCount(ratePerSecond)} a second`,
                },
                { header: 'Created', cell: ({ createdAt }) => <Time at={createdAt} /> },
                {
                  header: 'Status',
                  cell: ({ revokedAt }) =>
                    revokedAt ? (
                      <>
                        <Badge>Revoked</Badge>
                        <small>{formatTime(revokedAt)}</small>
                      </>
                    ) : (
                      <Badge tone="good">Active</Badge>
                    ),
                },
                mayEdit && {
                  header: 'Actions',
                  kind: 'actions',
                  cell: ({ id, name, revokedAt }) =>
                    !revokedAt && (
                      <ConfirmButton
                        small
                        label="Revoke"
                        subject={name}
                        question={`Revoke ${name}?`}
                        danger
                        onConfirm={() => mutate(RevokeApiKeyDocument, { id })}
                      >
                        Whatever uses this key stops working. This cannot be undone.
                      </ConfirmButton>
                    ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
