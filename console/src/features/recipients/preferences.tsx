import { useState } from 'react';
import { useApi, useData } from '../../api/hooks';
import { ConsentAtDocument, ConsentFragment, SetPreferenceDocument } from '../../generated/graphql';
import { formatTime, humanize, instantOf } from '../../lib/format';
import { useAddress } from '../../lib/use-address';
import { useSession } from '../../session/session';
import { Button } from '../../ui/button';
import { Closable, FormDialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { TimeFilter } from '../../ui/filters';
import { Card } from '../../ui/layout';
import { Loaded, Notice } from '../../ui/states';
import { Change, ConsentMatrix } from './consent-matrix';
import { Timing } from './timing';

function ChangeDialog({
  recipientId,
  change: { label, ...choice },
  onClose,
}: { recipientId: string; change: Change } & Closable): JSX.Element {
  const { mutate } = useApi();
  const [note, setNote] = useState('');
  const verb = choice.enabled ? 'Opt in' : 'Opt out';
  const evidence = { source: note.trim() ? `console: ${note.trim()}` : 'console' };
  return (
    <FormDialog
      title={`${verb}: ${label}`}
      submitLabel={verb}
      onSubmit={() => mutate(SetPreferenceDocument, { recipientId, ...choice, evidence })}
      onClose={onClose}
    >
      <TextField
        label="How did they ask?"
        placeholder="By phone, ticket 1234"
        hint="Kept in their history as evidence."
        required={choice.enabled}
        value={note}
        onChange={setNote}
      />
    </FormDialog>
  );
}

function ConsentView({
  recipientId,
  consent,
  editable,
}: {
  recipientId: string;
  consent: ConsentFragment;
  editable: boolean;
}): JSX.Element {
  const [change, setChange] = useState<Change>();
  const suppressed = new Set(
    consent.matrix.flatMap(({ blockedBy, channel }) => (blockedBy === 'SUPPRESSED' ? humanize(channel) : [])),
  );
  return (
    <>
      {suppressed.size > 0 && (
        <Notice tone="warn">
          {[...suppressed].join(' and ')}: the address is suppressed, so nothing goes out whatever is chosen below.
        </Notice>
      )}
      <div className="columns">
        <Card title="What they get" flush>
          <ConsentMatrix consent={consent} onChange={editable ? setChange : undefined} />
        </Card>
        <Timing {...{ recipientId, consent, editable }} />
        {change && <ChangeDialog recipientId={recipientId} change={change} onClose={() => setChange(undefined)} />}
      </div>
    </>
  );
}

/** `current` is absent for someone who has been erased, whose past consent can still be read. */
export function Preferences({ recipientId, current }: { recipientId: string; current?: ConsentFragment }): JSX.Element {
  const { can } = useSession();
  const address = useAddress();
  const at = can('audit') ? instantOf(address.get('at')) : undefined;
  const past = useData(ConsentAtDocument, { recipientId, at: at ?? '' }, { pause: !at });
  return (
    <>
      {can('audit') && (
        <div className="filters">
          <TimeFilter name="at" label="Consent as of" />
        </div>
      )}
      {at && (
        <Notice
          action={
            <Button small onClick={() => address.set({ at: '' })}>
              Back to now
            </Button>
          }
        >
          As it stood on {formatTime(at)}, read from the event log.
        </Notice>
      )}
      {at ? (
        <Loaded result={past}>
          {({ consentAt }) => <ConsentView recipientId={recipientId} consent={consentAt} editable={false} />}
        </Loaded>
      ) : (
        current && <ConsentView recipientId={recipientId} consent={current} editable={can('send')} />
      )}
    </>
  );
}
