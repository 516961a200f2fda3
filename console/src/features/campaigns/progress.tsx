import type { ProgressFragment as Job } from '../../generated/graphql';

export const isFinal = ({ status }: Job): boolean => ['COMPLETED', 'CANCELLED', 'FAILED'].includes(status);

/** Messages that ended neither sent nor failed. */
export const passedOver = (job: Job): number =>
  job.skipped + job.skippedDuplicate + job.digested + job.expired + job.cancelled;

export const settledCount = (job: Job): number => job.sent + job.failed + passedOver(job);

/** An estimate until the whole audience has been scanned. */
export function expectedCount(job: Job): number {
  const recipients = job.status === 'COMPLETED' ? job.scanned : Math.max(job.scanned, job.estimatedRecipients);
  return recipients * job.channels.length;
}

export function ProgressMeter({ job }: { job: Job }): JSX.Element {
  const expected = expectedCount(job);
  const parts = { '--accent': job.sent, '--bad': job.failed, '--edge': passedOver(job), '--warn': job.deferred };
  return (
    <div
      className="meter"
      role="progressbar"
      aria-label="Messages settled"
      aria-valuemax={expected}
      aria-valuenow={settledCount(job)}
    >
      {Object.entries(parts).map(([color, count]) => (
        <span key={color} style={{ background: `var(${color})`, width: `${(100 * count) / (expected || 1)}%` }} />
      ))}
    </div>
  );
}
