import { laneName, LANES } from '../../domain/vocabulary';
import { LATENCY_BUCKETS_SECONDS } from '../../projections/deliveries/counts';
import { Counter, Counters, LaneView } from '../../projections/deliveries/totals';
import { counter, Family, gauge, histogram, Labels, sample, Sample } from './family';

const LATENCY = 'tidings_send_latency_seconds';

const LANE_LABELS = new Map<string, Labels>(
  LANES.map((lane) => [laneName(lane), { lane: laneName(lane), priority: lane.priority, channel: lane.channel }]),
);

const laneLabels = (lane: string): Labels => LANE_LABELS.get(lane) ?? { lane };

/** Every lane is there from the start, at zero, so that its first slow message shows as an increase. */
function latencySamples(counters: Counters): Sample[] {
  return [...LANE_LABELS].flatMap(([lane, labels]) => {
    const own = (kind: 'latency' | 'latencyMs'): Counter[] => counters(kind).filter((one) => one.labels[0] === lane);
    const sum = (some: Counter[]): number => some.reduce((total, { count }) => total + count, 0);
    const counts = own('latency');
    const buckets = LATENCY_BUCKETS_SECONDS.map((bound) => ({
      metricName: `${LATENCY}_bucket`,
      labels: { ...labels, le: bound === Infinity ? '+Inf' : String(bound) },
      value: sum(counts.filter((one) => Number(one.labels[1]) <= bound)),
    }));
    return [
      ...buckets,
      { metricName: `${LATENCY}_sum`, labels, value: sum(own('latencyMs')) / 1000 },
      { metricName: `${LATENCY}_count`, labels, value: sum(counts) },
    ];
  });
}

export function deliveryFamilies(counters: Counters, lanes: readonly LaneView[]): Family[] {
  const byReason = ({ labels: [channel, reason], count }: Counter): Sample => sample({ channel, reason }, count);
  const byLane = (valueOf: (lane: LaneView) => number | boolean): Sample[] =>
    lanes.map((lane) => sample(laneLabels(lane.name), valueOf(lane)));
  return [
    counter(
      'tidings_notification_events_total',
      'Steps that notifications have taken, such as Attempted, Sent, Failed and Skipped.',
      counters('event').map(({ labels: [lane, event, provider], count }) =>
        sample({ ...laneLabels(lane), event, provider }, count),
      ),
    ),
    gauge(
      'tidings_notifications',
      'Notifications by their present status.',
      counters('status').map(({ labels: [lane, status], count }) => sample({ ...laneLabels(lane), status }, count)),
    ),
    histogram(
      LATENCY,
      'Time from a request, or the end of a planned wait, until a provider took it.',
      latencySamples(counters),
    ),
    gauge(
      'tidings_lane_depth',
      'Notifications that are due and not yet sent.',
      byLane(({ depth }) => depth),
    ),
    gauge(
      'tidings_lane_deferred',
      'Notifications that wait for a later time.',
      byLane(({ deferred }) => deferred),
    ),
    gauge(
      'tidings_lane_oldest_waiting_seconds',
      'How long the oldest due notification has waited.',
      byLane(({ oldestAgeSeconds }) => oldestAgeSeconds ?? 0),
    ),
    gauge(
      'tidings_lane_paused',
      '1 while an operator holds the lane.',
      byLane(({ paused }) => paused),
    ),
    gauge(
      'tidings_dead_letters',
      'Dead letters that are neither replayed nor discarded.',
      counters('dead').map(byReason),
    ),
    counter(
      'tidings_dead_letters_total',
      'Times that a notification became a dead letter.',
      counters('died').map(byReason),
    ),
  ];
}
