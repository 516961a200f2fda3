import { useApi } from '../../api/hooks';
import { HealthQuery, SetLanesPausedDocument } from '../../generated/graphql';
import { formatCount, formatDuration, humanize } from '../../lib/format';
import { useSession } from '../../session/session';
import { Badge } from '../../ui/badge';
import { Card } from '../../ui/layout';
import { Table } from '../../ui/table';
import { SwitchButton } from './switch-button';

type Lane = HealthQuery['lanes'][number];

/** Without a lane, it switches them all. */
function LaneSwitch({ lane, pause }: { lane?: Lane; pause: boolean }): JSX.Element {
  const { mutate } = useApi();
  const verb = pause ? 'Pause' : 'Resume';
  return (
    <SwitchButton
      label={lane ? verb : `${verb} all`}
      subject={lane?.name}
      question={`${verb} ${lane ? `the ${lane.name} lane` : 'every lane'}?`}
      stops={pause}
      onSwitch={(reason) =>
        mutate(SetLanesPausedDocument, { priority: lane?.priority, channel: lane?.channel, paused: pause, reason })
      }
    >
      {pause
        ? 'Messages are still accepted, and wait until you resume. Those that grow too old expire.'
        : 'Whatever has been waiting starts to go out.'}
      {pause && (lane?.priority ?? 'CRITICAL') === 'CRITICAL' && (
        <strong> This also stops one-time codes and security alerts.</strong>
      )}
    </SwitchButton>
  );
}

export function Lanes({ lanes }: { lanes: Lane[] }): JSX.Element {
  const maySwitch = useSession().can('administer');
  const switches = (
    <>
      {lanes.some(({ paused }) => paused) && <LaneSwitch pause={false} />}
      {lanes.some(({ paused }) => !paused) && <LaneSwitch pause />}
    </>
  );
  return (
    <Card title="Lanes" flush actions={maySwitch && switches}>
      <Table
        compact
        rows={lanes}
        rowKey={({ name }) => name}
        columns={[
          {
            header: 'Lane',
            cell: ({ priority, channel, paused }) => (
              <>
                {humanize(`${priority}_${channel}`)} {paused && <Badge tone="warn">Paused</Badge>}
              </>
            ),
          },
          { header: 'Depth', kind: 'number', cell: ({ depth }) => formatCount(depth) },
          { header: 'Deferred', kind: 'number', cell: ({ deferred }) => formatCount(deferred) },
          {
            header: 'Oldest',
            kind: 'number',
            cell: ({ oldestAgeSeconds: age }) => (age == null ? null : formatDuration(age, 'short')),
          },
          maySwitch && {
            header: 'Switch',
            kind: 'actions',
            cell: (lane) => <LaneSwitch lane={lane} pause={!lane.paused} />,
          },
        ]}
      />
    </Card>
  );
}
