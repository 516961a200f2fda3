import { useEffect, useState } from 'react';
import { useClient } from 'urql';
import { useApi } from '../../api/hooks';
import { DeadLetterFilter, DiscardDeadLettersDocument, ReplayDeadLettersDocument } from '../../generated/graphql';
import { plural } from '../../lib/format';
import { Closable, ConfirmButton, DialogButton, FormDialog } from '../../ui/dialog';
import { ErrorNotice, Notice, Skeleton } from '../../ui/states';
import { toast } from '../../ui/toasts';

interface Props {
  filter: DeadLetterFilter;
  count: number;
}

/** Asks the server what a replay would do before it offers to do it. */
function ReplayDialog({ onClose, ...props }: Props & Closable): JSX.Element {
  const client = useClient();
  const { mutate } = useApi();
  const [{ filter, count }] = useState(props);
  const [dryRun, setDryRun] = useState<{ count?: number; error?: unknown }>({});
  useEffect(() => {
    void client
      .mutation(ReplayDeadLettersDocument, { filter, dryRun: true })
      .toPromise()
      .then(({ data, error }) => setDryRun({ count: data?.replayDeadLetters, error }));
  }, [client, filter]);

  async function replay(): Promise<void> {
    const { replayDeadLetters } = await mutate(ReplayDeadLettersDocument, { filter, dryRun: false });
    toast(`Queued ${plural(replayDeadLetters, 'message')} again.`);
  }

  const risky = filter.reason === 'OUTCOME_UNKNOWN';
  return (
    <FormDialog
      title="Replay dead letters?"
      submitLabel="Replay"
      danger={risky}
      disabled={!dryRun.count}
      onSubmit={replay}
      onClose={onClose}
    >
      <ErrorNotice error={dryRun.error} />
      {dryRun.count === undefined ? (
        !dryRun.error && <Skeleton />
      ) : (
        <p>
          <strong>{plural(dryRun.count, 'message')}</strong> will be queued again. Consent, suppressions and quiet hours
          are checked afresh.
          {dryRun.count < count &&
            ' The others belong to a campaign that was cancelled, or that a later launch has taken over.'}
        </p>
      )}
      {risky && <Notice tone="warn">These may have arrived already, so people could get them twice.</Notice>}
    </FormDialog>
  );
}

export function DeadLetterActions({ filter, count }: Props): JSX.Element {
  const { mutate } = useApi();
  async function discard(): Promise<void> {
    const { discardDeadLetters } = await mutate(DiscardDeadLettersDocument, { filter });
    toast(`Discarded ${plural(discardDeadLetters, 'dead letter')}.`);
  }
  return (
    <>
      <DialogButton small label="Replay">
        {(close) => <ReplayDialog filter={filter} count={count} onClose={close} />}
      </DialogButton>
      <ConfirmButton
        small
        label="Discard"
        question={`Discard ${plural(count, 'dead letter')}?`}
        danger
        onConfirm={discard}
      >
        What is discarded leaves this list and can no longer be replayed. Its history stays.
      </ConfirmButton>
    </>
  );
}
