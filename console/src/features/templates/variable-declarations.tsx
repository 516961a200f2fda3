import type { TemplateProblem, Variable } from '../../generated/graphql';
import { Binding, formOf, removeAt, replaceAt } from '../../lib/use-form';
import { Button, RemoveButton } from '../../ui/button';
import { Checkbox, TextField } from '../../ui/fields';
import { Card } from '../../ui/layout';
import { Notice } from '../../ui/states';
import { messagesAt } from './draft';

interface Props extends Binding<Variable[]> {
  editable: boolean;
  problems: TemplateProblem[];
}

export function VariableDeclarations({ value: variables, onChange, editable, problems }: Props): JSX.Element {
  const add = (): void => onChange([...variables, { name: '', required: true, secret: false }]);
  return (
    <Card
      title="Variables"
      actions={
        editable && (
          <Button small onClick={add}>
            Add variable
          </Button>
        )
      }
    >
      {messagesAt(problems, 'variables').map((message) => (
        <Notice key={message} tone="bad">
          {message}
        </Notice>
      ))}
      {variables.map((variable, index) => {
        const { bind } = formOf(variable, (changed) => onChange(replaceAt(variables, index, changed)));
        return (
          <fieldset key={index} className="inline-fields" disabled={!editable}>
            <TextField
              bare
              label="Variable name"
              placeholder="orderNumber"
              problems={messagesAt(problems, `variables[${index}]`)}
              {...bind('name')}
            />
            <Checkbox label="Required" {...bind('required')} />
            <Checkbox label="Secret" {...bind('secret')} />
            {editable && (
              <RemoveButton
                label={`Remove ${variable.name || 'variable'}`}
                onClick={() => onChange(removeAt(variables, index))}
              />
            )}
          </fieldset>
        );
      })}
      <small>
        Values that each send supplies. A secret one is masked in previews and history. Those of the recipient, such as{' '}
        <code>user.name</code>, need no declaration.
      </small>
    </Card>
  );
}
