import { useApi } from '../../api/hooks';
import { Category, SaveCategoryDocument } from '../../generated/graphql';
import { formatDuration, numberOf } from '../../lib/format';
import { useForm } from '../../lib/use-form';
import { PRIORITIES } from '../../lib/vocabulary';
import { Closable, FormDialog } from '../../ui/dialog';
import { Checkbox, SelectField, TextField } from '../../ui/fields';
import { Notice } from '../../ui/states';

export const QUIET_HOURS = {
  NONE: 'Ignored',
  RECIPIENT: "Person's own",
  ALWAYS: 'Own, or 21:00–08:00',
};
export const OVER_CAP = { SKIP: 'Skip', DIGEST: 'Digest', DELAY: 'Delay' };
export const UNKNOWN_OUTCOME = { FAIL: 'Fail', RESEND: 'Send again' };

const optionsOf = <Code extends string>(labels: Record<Code, string>): [Code, string][] =>
  Object.entries(labels) as [Code, string][];

interface Props extends Closable {
  /** The category to change, or the one from which a new one starts. */
  category: Category;
  takenIds?: string[];
}

/** With `takenIds`, it adds a category. */
export function CategoryDialog({ category, takenIds, onClose }: Props): JSX.Element {
  const { mutate } = useApi();
  const { values, bind, set } = useForm({
    ...category,
    ...(takenIds && { id: '', name: '' }),
    capLimit: String(category.capLimit ?? ''),
    capWindowSeconds: String(category.capWindowSeconds ?? ''),
    maxAgeSeconds: String(category.maxAgeSeconds),
  });
  const taken = takenIds?.includes(values.id);

  function save(): Promise<unknown> {
    const { capLimit, capWindowSeconds, maxAgeSeconds } = values;
    const numbers = {
      capLimit: numberOf(capLimit) ?? null,
      capWindowSeconds: numberOf(capWindowSeconds),
      maxAgeSeconds: numberOf(maxAgeSeconds),
    };
    return mutate(SaveCategoryDocument, { input: { ...values, ...numbers } });
  }

  const seconds = (name: 'capWindowSeconds' | 'maxAgeSeconds', label: string): JSX.Element => (
    <TextField
      label={`${label}, in seconds`}
      type="number"
      min={1}
      hint={values[name] && formatDuration(Number(values[name]))}
      {...bind(name)}
    />
  );
  return (
    <FormDialog
      wide
      title={takenIds ? 'New category' : `Edit ${category.name}`}
      submitLabel="Save category"
      disabled={taken}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="fields">
        {takenIds && (
          <TextField label="Category id" required problems={taken ? ['A category has this id.'] : []} {...bind('id')} />
        )}
        <TextField label="Name" hint="Shown to recipients." required {...bind('name')} />
        <SelectField label="Priority" options={PRIORITIES} {...bind('priority')} />
      </div>
      <Checkbox
        label="People can opt out"
        value={values.allowsOptOut}
        onChange={(allowsOptOut) => set({ allowsOptOut, requiresOptIn: allowsOptOut && values.requiresOptIn })}
      />
      <Checkbox label="People must opt in first" disabled={!values.allowsOptOut} {...bind('requiresOptIn')} />
      {!takenIds && category.allowsOptOut && !values.allowsOptOut && (
        <Notice tone="warn">People who opted out of this category will get its messages again.</Notice>
      )}
      <div className="fields">
        <TextField
          label="Cap per person and channel"
          type="number"
          min={1}
          placeholder="No cap"
          {...bind('capLimit')}
        />
        {seconds('capWindowSeconds', 'Cap window')}
        <SelectField label="Over the cap" options={optionsOf(OVER_CAP)} {...bind('overCap')} />
        <SelectField label="Quiet hours" options={optionsOf(QUIET_HOURS)} {...bind('quietHours')} />
        <SelectField
          label="When the outcome is unknown"
          hint="Sending again risks a duplicate."
          options={optionsOf(UNKNOWN_OUTCOME)}
          {...bind('onUnknownOutcome')}
        />
        {seconds('maxAgeSeconds', 'Expires after')}
      </div>
    </FormDialog>
  );
}
