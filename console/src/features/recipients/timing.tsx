import { messageOf } from '../../api/errors';
import { useApi } from '../../api/hooks';
import { ConsentFragment, QuietHours, SetDailyDigestDocument, SetQuietHoursDocument } from '../../generated/graphql';
import { useForm } from '../../lib/use-form';
import { ActionButton } from '../../ui/button';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { Checkbox, TextField } from '../../ui/fields';
import { Card } from '../../ui/layout';
import { toast } from '../../ui/toasts';

function QuietHoursDialog({
  recipientId,
  hours,
  onClose,
}: { recipientId: string; hours?: QuietHours | null } & Closable): JSX.Element {
  const { mutate } = useApi();
  const { values, bind } = useForm(hours ?? { start: '22:00', end: '07:00' });
  return (
    <FormDialog
      title="Quiet hours"
      submitLabel="Save quiet hours"
      onSubmit={() => mutate(SetQuietHoursDocument, { recipientId, window: values })}
      onClose={onClose}
    >
      <div className="fields">
        <TextField label="From" type="time" required {...bind('start')} />
        <TextField label="Until" type="time" required {...bind('end')} />
      </div>
      <small>On the person&apos;s own clock. Messages wait, and are not dropped.</small>
    </FormDialog>
  );
}

/** When a person gets their messages: quiet hours and daily digests. */
export function Timing({
  recipientId,
  consent,
  editable,
}: {
  recipientId: string;
  consent: ConsentFragment;
  editable: boolean;
}): JSX.Element {
  const { mutate } = useApi();
  const { quietHours, dailyDigests, matrix } = consent;
  const optional = new Map(
    matrix.filter(({ locked }) => !locked).map(({ category, categoryName }) => [category, categoryName]),
  );
  const setDigest = (category: string, enabled: boolean): void =>
    void mutate(SetDailyDigestDocument, { recipientId, category, enabled }).catch((error) =>
      toast(messageOf(error), 'bad'),
    );
  const actions = (
    <>
      {quietHours && (
        <ActionButton small action={() => mutate(SetQuietHoursDocument, { recipientId, window: null })}>
          Clear
        </ActionButton>
      )}
      <DialogButton small label="Set quiet hours">
        {(close) => <QuietHoursDialog recipientId={recipientId} hours={quietHours} onClose={close} />}
      </DialogButton>
    </>
  );
  return (
    <div className="stack loose">
      <Card title="Quiet hours" actions={editable && actions}>
        {quietHours ? (
          <p>
            From {quietHours.start} until {quietHours.end}
          </p>
        ) : (
          <p className="muted">None chosen. A category may have its own.</p>
        )}
      </Card>
      <Card title="Daily digest">
        <p className="muted">Gathered into one message a day, at 09:00.</p>
        {[...optional].map(([category, name]) => (
          <Checkbox
            key={category}
            label={name}
            disabled={!editable}
            value={dailyDigests.includes(category)}
            onChange={(enabled) => setDigest(category, enabled)}
          />
        ))}
      </Card>
    </div>
  );
}
