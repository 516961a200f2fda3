import { useApi } from '../../api/hooks';
import { AddSuppressionsDocument, Channel } from '../../generated/graphql';
import { plural } from '../../lib/format';
import { useForm } from '../../lib/use-form';
import { CHANNELS } from '../../lib/vocabulary';
import { CodeField } from '../../ui/code-field';
import { Closable, FormDialog } from '../../ui/dialog';
import { SelectField, TextField } from '../../ui/fields';
import { toast } from '../../ui/toasts';

export function SuppressDialog({ onClose }: Closable): JSX.Element {
  const { mutate } = useApi();
  const { values, bind } = useForm({ channel: 'EMAIL' as Channel, addresses: '', note: '' });

  async function suppress(): Promise<void> {
    const addresses = values.addresses
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    const input = addresses.map((address) => ({ address, channel: values.channel, note: values.note || undefined }));
    const { upserted, rejected } = (await mutate(AddSuppressionsDocument, { input })).addSuppressions;
    const done = `Suppressed ${plural(upserted, 'address', 'addresses')}.`;
    if (rejected.length > 0)
      throw new Error(
        [
          `${done} These were refused:`,
          ...rejected.map(({ index, message }) => `${addresses[index]}: ${message}`),
        ].join('\n'),
      );
    toast(done);
  }

  return (
    <FormDialog title="Suppress addresses" submitLabel="Suppress" danger onSubmit={suppress} onClose={onClose}>
      <p>They get nothing at all, not even receipts or one-time codes, until an admin lifts it.</p>
      <SelectField label="Channel" options={CHANNELS} {...bind('channel')} />
      <CodeField
        label="Addresses"
        hint="One a line, up to 1,000. Import a longer list as a file."
        required
        {...bind('addresses')}
      />
      <TextField label="Note" placeholder="Optional" {...bind('note')} />
    </FormDialog>
  );
}
