import { useState } from 'react';
import { useApi } from '../../api/hooks';
import { CreateApiKeyDocument, Role } from '../../generated/graphql';
import { numberOf } from '../../lib/format';
import { useForm } from '../../lib/use-form';
import { ROLE_SUMMARIES } from '../../session/abilities';
import { ActionButton, Button } from '../../ui/button';
import { Closable, Dialog, DialogButton, FormDialog } from '../../ui/dialog';
import { SelectField, TextField } from '../../ui/fields';
import { Notice } from '../../ui/states';

function NewKeyDialog({ onIssued, onClose }: { onIssued(secret: string): void } & Closable): JSX.Element {
  const { mutate } = useApi();
  const { values, bind } = useForm({ name: '', role: 'VIEWER' as Role, ratePerSecond: '' });
  async function create(): Promise<void> {
    onIssued(
      (await mutate(CreateApiKeyDocument, { ...values, ratePerSecond: numberOf(values.ratePerSecond) })).createApiKey
        .secret,
    );
  }
  return (
    <FormDialog title="New API key" submitLabel="Create key" onSubmit={create} onClose={onClose}>
      <TextField label="Name" hint="The person or service that will hold it." required {...bind('name')} />
      <SelectField
        label="Role"
        hint={ROLE_SUMMARIES[values.role]}
        options={Object.keys(ROLE_SUMMARIES) as Role[]}
        {...bind('role')}
      />
      <TextField label="Rate limit, a second" type="number" min={1} placeholder="No limit" {...bind('ratePerSecond')} />
    </FormDialog>
  );
}

function IssuedKey({ secret, onClose }: { secret: string } & Closable): JSX.Element {
  const [copied, setCopied] = useState(false);
  return (
    <Dialog title="Your new key" onClose={onClose}>
      <div className="stack">
        <TextField
          label="Key"
          readOnly
          value={secret}
          onChange={() => undefined}
          onFocus={(event) => event.target.select()}
        />
        <Notice tone="warn">Copy it now. It is never shown again.</Notice>
        <div className="row end">
          {/* Browsers offer the clipboard only over HTTPS and on localhost. */}
          {window.isSecureContext && (
            <ActionButton action={() => navigator.clipboard.writeText(secret).then(() => setCopied(true))}>
              {copied ? 'Copied' : 'Copy'}
            </ActionButton>
          )}
          <Button kind="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

export function NewKeyButton(): JSX.Element {
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <DialogButton kind="primary" label="New key">
        {(close) => <NewKeyDialog onIssued={setSecret} onClose={close} />}
      </DialogButton>
      {secret && <IssuedKey secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}
