import { useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { useApi } from '../../api/hooks';
import { Channel, SendNotificationDocument } from '../../generated/graphql';
import { links } from '../../lib/links';
import { useForm } from '../../lib/use-form';
import { TypedValues, variablesOf } from '../../lib/values';
import { CHANNELS } from '../../lib/vocabulary';
import type { Look } from '../../ui/button';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { SelectField } from '../../ui/fields';
import { VariableValues } from '../messages/variable-values';
import { RecipientField } from '../recipients/recipient-field';
import { channelsOf, TemplateField, useTemplateOutline } from '../templates/template-field';

interface Props {
  recipientId?: string;
  templateId?: string;
}

function SendDialog({ recipientId = '', templateId = '', onClose }: Props & Closable): JSX.Element {
  const { mutate } = useApi();
  const navigate = useNavigate();
  const { values, bind } = useForm({
    recipientId,
    templateId,
    channel: 'EMAIL' as Channel,
    variables: {} as TypedValues,
  });
  // Pressing Send again after a lost answer must not send twice.
  const [idempotencyKey] = useState(() => `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`);
  const template = useTemplateOutline(values.templateId);
  const channels = template ? channelsOf(template) : CHANNELS;
  const channel = channels.includes(values.channel) ? values.channel : channels[0];
  const declared = template?.variables ?? [];

  async function send(): Promise<void> {
    const input = { ...values, channel, idempotencyKey, variables: variablesOf(declared, values.variables) };
    navigate(links.notification((await mutate(SendNotificationDocument, { input })).sendNotification.notificationId));
  }

  return (
    <FormDialog title="Send a message" submitLabel="Send" disabled={!template} onSubmit={send} onClose={onClose}>
      <div className="fields">
        <TemplateField {...bind('templateId')} />
        <SelectField label="Channel" options={channels} {...bind('channel')} value={channel} />
      </div>
      <RecipientField label="Recipient id" required {...bind('recipientId')} />
      <VariableValues declared={declared} {...bind('variables')} />
    </FormDialog>
  );
}

export function SendButton({ recipientId, templateId, ...button }: Props & Look & { disabled?: boolean }): JSX.Element {
  return (
    <DialogButton {...button} label="Send a message">
      {(close) => <SendDialog {...{ recipientId, templateId }} onClose={close} />}
    </DialogButton>
  );
}
