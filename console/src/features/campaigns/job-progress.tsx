import type { ProgressFragment as Job } from '../../generated/graphql';
import { formatCount, formatDuration, formatRate, formatTime, plural } from '../../lib/format';
import { ratePerSecond, useSamples } from '../../lib/use-samples';
import { Chart, Line } from '../../ui/chart';
import { Card, Stat } from '../../ui/layout';
import { LiveBadge } from '../../ui/states';
import { expectedCount, isFinal, passedOver, ProgressMeter, settledCount } from './progress';

const CHART_SECONDS = 1800;
const PACE_SECONDS = 10;
const LINES: Line[] = [
  { label: 'Sent', color: '--accent' },
  { label: 'Not sent', color: '--muted' },
  { label: 'Failed', color: '--bad' },
];

function TimeStat({ job, handledPerSecond }: { job: Job; handledPerSecond: number }): JSX.Element {
  if (isFinal(job)) {
    const seconds = job.finishedAt && Math.max(0, Date.parse(job.finishedAt) - Date.parse(job.startsAt)) / 1000;
    return <Stat label="Took" value={typeof seconds === 'number' ? formatDuration(seconds, 'short') : '–'} />;
  }
  // Deferred messages wait for a time of their own, which the pace says nothing about.
  const left = expectedCount(job) - settledCount(job) - job.deferred;
  const known = job.status === 'RUNNING' && left > 0 && handledPerSecond > 0;
  const notes: Partial<Record<Job['status'], string>> = {
    PAUSED: 'Paused',
    SCHEDULED: `Starts ${formatTime(job.startsAt)}`,
  };
  const note =
    notes[job.status] ?? (left <= 0 && job.deferred > 0 ? 'Only deferred messages are left' : 'Measuring the pace');
  return (
    <Stat
      label="Time remaining"
      value={known ? formatDuration(Math.ceil(left / handledPerSecond), 'short') : '–'}
      note={known ? `At ${formatRate(handledPerSecond)} a second` : note}
    />
  );
}

export function JobProgress({ job }: { job: Job }): JSX.Element {
  const counters = [job.sent, passedOver(job), job.failed, settledCount(job) + job.deferred];
  const samples = useSamples(isFinal(job) ? undefined : counters, CHART_SECONDS);
  // The last sample is up to a second old, and must end where the figures above it do.
  const points = samples.map((sample, index) => (index === samples.length - 1 ? counters : sample.values));
  return (
    <>
      <div className="stats">
        <Stat
          label="Sent"
          value={formatCount(job.sent)}
          note={`${formatCount(job.delivered)} delivered, ${formatCount(job.bounced)} bounced`}
        />
        <Stat
          label="To go"
          value={formatCount(isFinal(job) ? job.queued + job.deferred : expectedCount(job) - settledCount(job))}
          note={`${formatCount(job.deferred)} of them deferred`}
        />
        <Stat label="Not sent" value={formatCount(passedOver(job))} note="Skipped or dropped" />
        <Stat label="Failed" value={formatCount(job.failed)} />
        <TimeStat job={job} handledPerSecond={ratePerSecond(samples, 3, PACE_SECONDS)} />
      </div>
      <Card
        title="Progress"
        actions={
          <>
            <span className="muted">
              {formatCount(settledCount(job))} of {plural(expectedCount(job), 'message')}
            </span>
            {!isFinal(job) && <LiveBadge />}
          </>
        }
      >
        <ProgressMeter job={job} />
        {samples.length > 1 && (
          <Chart
            label="Messages settled since this page opened"
            lines={LINES}
            data={[
              samples.map(({ atSeconds }) => atSeconds),
              ...LINES.map((_, line) => points.map((values) => values[line])),
            ]}
          />
        )}
      </Card>
    </>
  );
}
