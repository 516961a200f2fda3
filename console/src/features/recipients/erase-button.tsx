import { useState } from 'react';
import { useApi } from '../../api/hooks';
import { EraseRecipientDocument } from '../../generated/graphql';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { toast } from '../../ui/toasts';

function EraseDialog({ id, onClose }: { id: string } & Closable): JSX.Element {
  const { mutate } = useApi();
  const [typed, setTyped] = useState('');
  const erase = (): Promise<void> => mutate(EraseRecipientDocument, { id }).then(() => toast(`Erased ${id}.`));
  return (
    <FormDialog
      title="Erase this person?"
      submitLabel="Erase for good"
      danger
      disabled={typed !== id}
      onSubmit={erase}
      onClose={onClose}
    >
      <p>
        Their profile, devices and messages become unreadable, and nothing waiting for them is sent. This cannot be
        undone. Their id, opt-outs and suppressions stay.
      </p>
      <TextField label="Type their id to confirm" hint={<code>{id}</code>} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

export function EraseButton({ id }: { id: string }): JSX.Element {
  return <DialogButton label="Erase">{(close) => <EraseDialog id={id} onClose={close} />}</DialogButton>;
}
