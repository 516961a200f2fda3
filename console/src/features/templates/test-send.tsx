import { useApi } from '../../api/hooks';
import { Channel, SendTestDocument, StoredTemplateFragment } from '../../generated/graphql';
import { useForm } from '../../lib/use-form';
import { TypedValues, variablesOf } from '../../lib/values';
import { ADDRESS_LABELS } from '../../lib/vocabulary';
import { useSession } from '../../session/session';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { SelectField, TextField } from '../../ui/fields';
import { Notice } from '../../ui/states';
import { toast } from '../../ui/toasts';
import { VariableValues } from '../messages/variable-values';
import { RecipientField } from '../recipients/recipient-field';
import { channelsOf } from './template-field';

interface Props {
  template: StoredTemplateFragment;
  channel: Channel;
  samples: TypedValues;
  unsaved: boolean;
}

function TestSend({ template, channel, samples, unsaved, onClose }: Props & Closable): JSX.Element {
  const { can, viewer } = useSession();
  const { mutate } = useApi();
  const channels = channelsOf(template);
  const { values, bind } = useForm({
    channel: channels.includes(channel) ? channel : channels[0],
    to: '',
    recipientId: '',
    variables: samples,
  });

  async function send(): Promise<void> {
    const variables = variablesOf(template.variables, values.variables);
    await mutate(SendTestDocument, {
      input: { ...values, variables, templateId: template.id, recipientId: values.recipientId || undefined },
    });
    toast(viewer.sandbox ? 'The test is on its way to the sandbox outbox.' : `The test is on its way to ${values.to}.`);
  }

  return (
    <FormDialog title="Send a test" submitLabel="Send test" onSubmit={send} onClose={onClose}>
      {unsaved && <Notice tone="warn">A test sends version {template.version}, without your unsaved changes.</Notice>}
      <div className="fields">
        <SelectField label="Channel" options={channels} {...bind('channel')} />
        <TextField label={ADDRESS_LABELS[values.channel]} required {...bind('to')} />
      </div>
      {can('seePeople') && <RecipientField label="With the values of" placeholder="Nobody" {...bind('recipientId')} />}
      <VariableValues declared={template.variables} {...bind('variables')} />
    </FormDialog>
  );
}

export function TestSendButton(props: Props): JSX.Element {
  return <DialogButton label="Send a test">{(close) => <TestSend {...props} onClose={close} />}</DialogButton>;
}
