import { useApi } from '../../api/hooks';
import { CancelJobDocument, PauseJobDocument, ProgressFragment, ResumeJobDocument } from '../../generated/graphql';
import { plural } from '../../lib/format';
import { ActionButton } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { expectedCount, settledCount } from './progress';

export function JobControls({ job }: { job: ProgressFragment }): JSX.Element {
  const { mutate } = useApi();
  const { id, campaignId } = job;
  const left = plural(expectedCount(job) - settledCount(job), 'message');
  return (
    <>
      {job.status === 'PAUSED' ? (
        <ConfirmButton
          kind="primary"
          label="Resume"
          question={`Resume ${campaignId}?`}
          onConfirm={() => mutate(ResumeJobDocument, { id })}
        >
          About {left} will go out.
        </ConfirmButton>
      ) : (
        <ActionButton action={() => mutate(PauseJobDocument, { id })}>Pause</ActionButton>
      )}
      <ConfirmButton
        label="Cancel campaign"
        question={`Cancel ${campaignId}?`}
        danger
        onConfirm={() => mutate(CancelJobDocument, { id })}
      >
        About {left} will never be sent. A cancelled campaign cannot be resumed.
      </ConfirmButton>
    </>
  );
}
