import type { Variable } from '../../generated/graphql';
import type { Binding } from '../../lib/use-form';
import { typedValue, TypedValues } from '../../lib/values';
import { TextField } from '../../ui/fields';

interface Props extends Binding<TypedValues> {
  declared: readonly Variable[];
  /** Samples for a preview, of which none is required. */
  samples?: boolean;
}

export function VariableValues({ declared, samples, value, onChange }: Props): JSX.Element | null {
  if (declared.length === 0) return null;
  return (
    <fieldset className="stack">
      {!samples && <legend className="muted">The template&apos;s variables</legend>}
      <div className="fields">
        {declared.map(({ name, required, secret }, index) => (
          <TextField
            key={index}
            label={samples ? `Sample ${name}` : name}
            type={secret && !samples ? 'password' : 'text'}
            required={required && !samples}
            placeholder={required ? undefined : 'Optional'}
            value={typedValue(value, name)}
            onChange={(text) => onChange({ ...value, [name]: text })}
          />
        ))}
      </div>
      <small>Write a list or an object as JSON.</small>
    </fieldset>
  );
}
