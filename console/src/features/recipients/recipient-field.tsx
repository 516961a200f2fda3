import { useData } from '../../api/hooks';
import { RecipientSuggestionsDocument } from '../../generated/graphql';
import { useDebounced } from '../../lib/use-debounced';
import type { Binding } from '../../lib/use-form';
import { Field } from '../../ui/fields';

interface Props extends Binding<string> {
  label: string;
  placeholder?: string;
  required?: boolean;
}

/** Takes a recipient's id, and suggests people by the start of an id or a whole address. */
export function RecipientField({ label, onChange, ...input }: Props): JSX.Element {
  const [search] = useDebounced(input.value.trim());
  const found = useData(RecipientSuggestionsDocument, { search: search || undefined }).data?.recipients.nodes ?? [];
  const chosen = found.find(({ id }) => id === input.value);
  return (
    <Field label={label} hint={chosen ? chosen.name ?? chosen.email : undefined}>
      {(control) => (
        <>
          <input
            {...control}
            {...input}
            autoComplete="off"
            list={`${control.id}list`}
            onChange={(event) => onChange(event.target.value)}
          />
          <datalist id={`${control.id}list`}>
            {found.map(({ id, name, email, phone }) => (
              <option key={id} value={id}>
                {[name, email, phone].filter(Boolean).join(' · ')}
              </option>
            ))}
          </datalist>
        </>
      )}
    </Field>
  );
}
