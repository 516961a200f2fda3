import { useApi } from '../../api/hooks';
import { BreakerState, HealthQuery, SetProviderEnabledDocument } from '../../generated/graphql';
import { formatTime, humanize } from '../../lib/format';
import { useSession } from '../../session/session';
import { Badge, Tone } from '../../ui/badge';
import { Card } from '../../ui/layout';
import { Empty } from '../../ui/states';
import { Table } from '../../ui/table';
import { SwitchButton } from './switch-button';

type Provider = HealthQuery['providers'][number];

const HEALTH: Record<BreakerState, [Tone, string]> = {
  CLOSED: ['good', 'Healthy'],
  HALF_OPEN: ['warn', 'Recovering'],
  OPEN: ['bad', 'Failing'],
};

function Health({ provider: { enabled, breaker, lastError, lastErrorAt } }: { provider: Provider }): JSX.Element {
  const [tone, label] = enabled ? HEALTH[breaker] : (['warn', 'Disabled'] as const);
  return (
    <>
      <Badge tone={tone}>{label}</Badge>
      {lastError && (
        <small>
          {humanize(lastError)}
          {lastErrorAt && `, ${formatTime(lastErrorAt)}`}
        </small>
      )}
    </>
  );
}

function ProviderSwitch({ provider, all }: { provider: Provider; all: Provider[] }): JSX.Element {
  const { mutate } = useApi();
  const { name, enabled, channel } = provider;
  const verb = enabled ? 'Disable' : 'Enable';
  const others = all.filter((other) => other.name !== name && other.channel === channel && other.enabled);
  // The sandbox stands in for every channel under one name.
  const channels = all.filter((other) => other.name === name).map((other) => humanize(other.channel));
  const afterwards =
    others.length > 0
      ? `Its messages go through ${others.map((other) => other.name).join(' or ')} instead.`
      : `There is no other provider for ${channels.join(
          ', ',
        )}, so those messages wait until one is enabled, or expire.`;
  return (
    <SwitchButton
      label={verb}
      subject={name}
      question={`${verb} ${name}?`}
      stops={enabled}
      onSwitch={(reason) => mutate(SetProviderEnabledDocument, { name, enabled: !enabled, reason })}
    >
      {enabled ? afterwards : 'It takes its place in the failover order again.'}
    </SwitchButton>
  );
}

export function Providers({ providers }: { providers: Provider[] }): JSX.Element {
  const { can } = useSession();
  return (
    <Card title="Providers" flush>
      <Table
        compact
        rows={providers}
        rowKey={({ name, channel }) => `${name} ${channel}`}
        empty={
          <Empty title="No providers">
            List them in the file that <code>TIDINGS_PROVIDERS</code> names.
          </Empty>
        }
        columns={[
          {
            header: 'Provider',
            cell: ({ name, type, channel }) => (
              <>
                {name}
                <small>
                  {humanize(channel)} · {type}
                </small>
              </>
            ),
          },
          { header: 'Health', cell: (provider) => <Health provider={provider} /> },
          { header: 'Errors', kind: 'number', cell: ({ errorRate }) => `${Math.round(errorRate * 100)}%` },
          can('administer') && {
            header: 'Switch',
            kind: 'actions',
            cell: (provider) => <ProviderSwitch provider={provider} all={providers} />,
          },
        ]}
      />
    </Card>
  );
}
