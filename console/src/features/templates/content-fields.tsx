import type { TemplateProblem } from '../../generated/graphql';
import { Form, removeAt, replaceAt } from '../../lib/use-form';
import { Button, RemoveButton } from '../../ui/button';
import { CodeField } from '../../ui/code-field';
import { TextField } from '../../ui/fields';
import { ContentDraft, messagesAt, problemsAt } from './draft';

type TextName = Exclude<keyof ContentDraft, 'channel' | 'data'>;

interface Props {
  form: Form<ContentDraft>;
  problems: TemplateProblem[];
}

function PushData({ form, problems }: Props): JSX.Element {
  const { value: data, onChange } = form.bind('data');
  return (
    <>
      {data.map(([key, value], index) => (
        <div key={index} className="inline-fields">
          <TextField
            bare
            label="Data key"
            placeholder="Key"
            required
            value={key}
            onChange={(next) => onChange(replaceAt(data, index, [next, value]))}
          />
          <TextField
            bare
            label="Data value"
            placeholder="Value"
            problems={messagesAt(problems, `data.${key}`)}
            value={value}
            onChange={(next) => onChange(replaceAt(data, index, [key, next]))}
          />
          <RemoveButton label={`Remove ${key || 'data'}`} onClick={() => onChange(removeAt(data, index))} />
        </div>
      ))}
      <div>
        <Button small onClick={() => onChange([...data, ['', '']])}>
          Add data for the app
        </Button>
      </div>
    </>
  );
}

export function ContentFields({ form, problems }: Props): JSX.Element {
  const line = (name: TextName, label: string, placeholder?: string): JSX.Element => (
    <TextField {...{ label, placeholder }} problems={messagesAt(problems, name)} {...form.bind(name)} />
  );
  const lines = (name: TextName, label: string, rows: number, placeholder?: string): JSX.Element => (
    <CodeField {...{ label, rows, placeholder }} problems={problemsAt(problems, name)} {...form.bind(name)} />
  );
  const locale = line('locale', 'Locale', 'Any, or such as pt-BR');
  switch (form.values.channel) {
    case 'EMAIL':
      return (
        <>
          {locale}
          {line('subject', 'Subject')}
          {lines('html', 'HTML', 8)}
          {lines('body', 'Plain text', 2, 'Left empty, it is made from the HTML.')}
          <div className="fields">
            {line('senderName', 'Sender name', 'Optional')}
            {line('replyTo', 'Reply to', 'Optional')}
          </div>
        </>
      );
    case 'SMS':
      return (
        <>
          {locale}
          {lines('body', 'Text', 5)}
        </>
      );
    case 'PUSH':
      return (
        <>
          {locale}
          {line('subject', 'Title')}
          {lines('body', 'Text', 3)}
          <div className="fields">
            {line('link', 'Link', 'Optional')}
            {line('collapseKey', 'Collapse key', 'Optional')}
          </div>
          <PushData form={form} problems={problems} />
        </>
      );
  }
}
