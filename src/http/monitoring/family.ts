export type Labels = Record<string, string>;

export interface Sample {
  labels: Labels;
  value: number;
  /** For the parts of a histogram. */
  metricName?: string;
}

/** A metric as prom-client writes it in JSON, which is the one form in which it takes totals counted elsewhere. */
export interface Family {
  name: string;
  help: string;
  type: 'counter' | 'gauge' | 'histogram';
  values: Sample[];
  aggregator: 'sum';
}

function family(type: Family['type']): (name: string, help: string, values: Sample[] | number) => Family {
  return (name, help, values) => ({
    name,
    help,
    type,
    values: typeof values === 'number' ? [sample({}, values)] : values,
    aggregator: 'sum',
  });
}

export const counter = family('counter');
export const gauge = family('gauge');
export const histogram = family('histogram');

export function sample(labels: Labels, value: number | boolean): Sample {
  return { labels, value: Number(value) };
}
