import { ReactNode, useState } from 'react';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';

interface SwitchProps {
  label: string;
  subject?: string;
  question: string;
  /** Whether the switch stops traffic, rather than lets it go again. */
  stops: boolean;
  onSwitch(reason: string | undefined): Promise<unknown>;
  children: ReactNode;
}

function SwitchDialog({ label, question, stops, onSwitch, onClose, children }: SwitchProps & Closable): JSX.Element {
  const [reason, setReason] = useState('');
  return (
    <FormDialog
      title={question}
      submitLabel={label}
      danger={stops}
      onSubmit={() => onSwitch(reason || undefined)}
      onClose={onClose}
    >
      <p>{children}</p>
      <TextField
        label="Reason"
        hint="Optional. It is kept with the staff actions."
        value={reason}
        onChange={setReason}
      />
    </FormDialog>
  );
}

/** An emergency switch, which asks first and records why. */
export function SwitchButton(props: SwitchProps): JSX.Element {
  // Should someone else flip it meanwhile, the open dialog closes rather than turn into its opposite.
  return (
    <DialogButton key={props.label} small label={props.label} subject={props.subject}>
      {(close) => <SwitchDialog {...props} onClose={close} />}
    </DialogButton>
  );
}
