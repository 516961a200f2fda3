import type { Channel, ConsentFragment } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { CHANNELS } from '../../lib/vocabulary';
import { Badge } from '../../ui/badge';
import { Checkbox } from '../../ui/fields';
import { Column, Table } from '../../ui/table';

/** Null stands for all categories, or all channels. */
export interface Scope {
  category: string | null;
  channel: Channel | null;
}

export interface Change extends Scope {
  label: string;
  enabled: boolean;
}

interface Row {
  category: string | null;
  name: string;
}

interface Props {
  consent: ConsentFragment;
  /** Without it, the choices can only be read. */
  onChange?(change: Change): void;
}

/** Whether a choice of this scope has a say over the other. */
const covers = (choice: Partial<Scope>, { category, channel }: Scope): boolean =>
  (choice.category ?? category) === category && (choice.channel ?? channel) === channel;

function Cell({ consent, onChange, row, channel }: Props & { row: Row; channel: Channel | null }): JSX.Element {
  const scope = { category: row.category, channel };
  const effects = consent.matrix.filter(
    (effect) => effect.category === row.category && (channel ?? effect.channel) === effect.channel,
  );
  if (effects.some(({ locked }) => locked)) return <span className="muted">Always</span>;

  const optOuts = consent.choices.filter((choice) => !choice.enabled && covers(choice, scope));
  const overruled = optOuts.some((choice) => choice.category !== row.category || choice.channel !== channel);
  const awaitsOptIn = effects.some(({ blockedBy }) => blockedBy === 'OPT_IN_REQUIRED');
  const on = optOuts.length === 0 && !awaitsOptIn;
  const label = `${row.name} by ${channel ? humanize(channel) : 'any channel'}`;
  return (
    <div className="row" title={overruled ? 'A wider opt-out turns this off.' : undefined}>
      {onChange ? (
        <Checkbox
          bare
          {...{ label }}
          value={on}
          disabled={overruled}
          onChange={(enabled) => onChange({ ...scope, label, enabled })}
        />
      ) : (
        <Badge tone={on ? 'good' : 'neutral'}>{on ? 'On' : 'Off'}</Badge>
      )}
      {awaitsOptIn && channel && <small>Needs opt-in</small>}
    </div>
  );
}

export function ConsentMatrix(props: Props): JSX.Element {
  const names = new Map(props.consent.matrix.map(({ category, categoryName }) => [category, categoryName]));
  const rows: Row[] = [
    { category: null, name: 'Everything optional' },
    ...[...names].map(([category, name]) => ({ category, name })),
  ];
  return (
    <Table
      compact
      rows={rows}
      rowKey={({ category }) => category ?? ''}
      columns={[
        { header: 'Category', cell: ({ category, name }) => (category === null ? <strong>{name}</strong> : name) },
        ...[null, ...CHANNELS].map(
          (channel): Column<Row> => ({
            header: channel ? humanize(channel) : 'Any channel',
            cell: (row) => <Cell {...props} row={row} channel={channel} />,
          }),
        ),
      ]}
    />
  );
}
