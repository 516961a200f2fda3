import { useData } from '../../api/hooks';
import { Channel, FindSuppressionDocument, SuppressionsDocument } from '../../generated/graphql';
import { useAddress, useCursor } from '../../lib/use-address';
import { CHANNELS } from '../../lib/vocabulary';
import { useSession } from '../../session/session';
import { DialogButton } from '../../ui/dialog';
import { ChoiceFilter, TextFilter } from '../../ui/filters';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { Pager } from '../../ui/table';
import { SuppressDialog } from './suppress-dialog';
import { SuppressionTable } from './suppression-table';

function Lookup({
  address,
  channel = address.includes('@') ? 'EMAIL' : 'SMS',
}: {
  address: string;
  channel?: Channel;
}): JSX.Element {
  return (
    <Loaded result={useData(FindSuppressionDocument, { channel, address })}>
      {({ suppression }) => (
        <SuppressionTable
          rows={suppression ? [{ ...suppression, address: suppression.address ?? address }] : []}
          empty={<Empty title="This address is not suppressed" />}
        />
      )}
    </Loaded>
  );
}

function List({ channel }: { channel?: Channel }): JSX.Element {
  const result = useData(SuppressionsDocument, { channel, after: useCursor().after });
  return (
    <Loaded result={result}>
      {({ suppressions }) => (
        <>
          <SuppressionTable
            rows={suppressions.nodes}
            empty={
              <Empty title="No suppressions">Hard bounces, complaints and STOP replies are added by themselves.</Empty>
            }
          />
          <Pager page={suppressions.pageInfo} />
        </>
      )}
    </Loaded>
  );
}

export function SuppressionsPage(): JSX.Element {
  const { can } = useSession();
  const { get, oneOf } = useAddress();
  const channel = oneOf('channel', CHANNELS);
  return (
    <Page
      title="Suppressions"
      summary="Addresses that get no message of any category."
      actions={
        can('send') && (
          <DialogButton kind="primary" label="Suppress addresses">
            {(close) => <SuppressDialog onClose={close} />}
          </DialogButton>
        )
      }
    >
      <div className="filters">
        <TextFilter name="address" label="Look up" placeholder="A whole address" />
        <ChoiceFilter name="channel" label="Channel" options={CHANNELS} />
      </div>
      <Card flush>
        {get('address') ? <Lookup address={get('address')} channel={channel} /> : <List channel={channel} />}
      </Card>
    </Page>
  );
}
