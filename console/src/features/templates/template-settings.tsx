import { useData } from '../../api/hooks';
import { LayoutsDocument, TemplateProblem } from '../../generated/graphql';
import type { Form } from '../../lib/use-form';
import { PRIORITIES } from '../../lib/vocabulary';
import { SelectField, TextField } from '../../ui/fields';
import { Card } from '../../ui/layout';
import { useCategories } from '../categories/use-categories';
import { Draft, messagesAt } from './draft';

interface Props {
  form: Form<Draft>;
  isNew: boolean;
  editable: boolean;
  problems: TemplateProblem[];
}

export function TemplateSettings({ form, isNew, editable, problems }: Props): JSX.Element {
  const { categories, mayUse } = useCategories();
  const layouts = useData(LayoutsDocument, {}).data?.layouts ?? [];
  const chosen = categories.find(({ id }) => id === form.values.category);
  return (
    <Card>
      <fieldset className={isNew ? 'fields' : 'fields compact'} disabled={!editable}>
        {isNew && (
          <TextField
            label="Template id"
            placeholder="welcome"
            hint="Your code sends by this name."
            required
            {...form.bind('id')}
          />
        )}
        <SelectField
          label="Category"
          hint={chosen && (chosen.allowsOptOut ? 'People can opt out.' : 'People cannot opt out.')}
          options={categories
            .filter(({ id }) => mayUse(id) || id === chosen?.id)
            .map(({ id, name }) => [id, name] as const)}
          value={form.values.category}
          onChange={(category) => form.set({ category, defaultPriority: '' })}
        />
        <SelectField
          label="Priority"
          options={[['', "The category's"], ...PRIORITIES]}
          {...form.bind('defaultPriority')}
        />
        <SelectField
          label="Email layout"
          options={[['', 'None'], ...layouts.map(({ id }) => [id, id] as const)]}
          problems={messagesAt(problems, 'layout')}
          {...form.bind('layoutId')}
        />
      </fieldset>
    </Card>
  );
}
