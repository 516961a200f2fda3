import { InputHTMLAttributes, ReactNode, useEffect, useId, useRef, useState } from 'react';
import { humanize } from '../lib/format';
import { useDebounced } from '../lib/use-debounced';
import type { Binding } from '../lib/use-form';

export interface Labelled {
  label: string;
  /** Keeps the label for screen readers alone. */
  bare?: boolean;
  hint?: ReactNode;
  problems?: string[];
}

interface ControlProps {
  id: string;
  'aria-describedby': string;
  'aria-invalid': boolean;
}

export function Field({
  label,
  bare,
  hint,
  problems = [],
  children,
}: Labelled & { children(control: ControlProps): ReactNode }): JSX.Element {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={bare ? 'visually-hidden' : undefined}>
        {label}
      </label>
      {children({ id, 'aria-describedby': `${id}notes`, 'aria-invalid': problems.length > 0 })}
      <div id={`${id}notes`} className="field-notes">
        {problems.map((problem, index) => (
          <small key={index} className="problem">
            {problem}
          </small>
        ))}
        {hint && <small>{hint}</small>}
      </div>
    </div>
  );
}

type TextProps = Labelled &
  Binding<string> &
  Omit<InputHTMLAttributes<HTMLInputElement>, 'value' | 'onChange'> & { suggestions?: string[] };

export function TextField({ label, bare, hint, problems, suggestions, onChange, ...input }: TextProps): JSX.Element {
  return (
    <Field {...{ label, bare, hint, problems }}>
      {(control) => (
        <>
          <input
            autoComplete="off"
            list={suggestions && `${control.id}list`}
            {...control}
            {...input}
            onChange={(event) => onChange(event.target.value)}
          />
          {suggestions && (
            <datalist id={`${control.id}list`}>
              {suggestions.map((text) => (
                <option key={text} value={text} />
              ))}
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

/** Reports what was typed once the typing stops. */
export function SearchField({ value, onChange, ...rest }: TextProps): JSX.Element {
  const [typed, setTyped] = useState(value);
  const [settled] = useDebounced(typed.trim());
  const latest = useRef({ value, onChange });
  latest.current = { value, onChange };
  const reported = useRef(value);
  useEffect(() => {
    if (settled !== latest.current.value) latest.current.onChange((reported.current = settled));
  }, [settled]);
  useEffect(() => {
    if (value !== reported.current) setTyped((reported.current = value));
  }, [value]);
  return <TextField type="search" {...rest} value={typed} onChange={setTyped} />;
}

interface SelectProps<Value extends string> extends Labelled {
  value: Value;
  onChange(value: Value): void;
  /** A bare code is shown in words. */
  options: readonly (Value | readonly [Value, string])[];
  required?: boolean;
}

export function SelectField<Value extends string>({
  value,
  onChange,
  options,
  required,
  ...labelled
}: SelectProps<Value>): JSX.Element {
  const pairs = options.map((option) => (typeof option === 'string' ? [option, humanize(option)] : option));
  return (
    <Field {...labelled}>
      {(control) => (
        <select
          {...control}
          required={required}
          value={value}
          onChange={(event) => onChange(event.target.value as Value)}
        >
          {pairs.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({
  label,
  bare,
  hint,
  value,
  onChange,
  disabled,
}: Labelled & Binding<boolean> & { disabled?: boolean }): JSX.Element {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={value} disabled={disabled} onChange={(event) => onChange(event.target.checked)} />
      <span className={bare ? 'visually-hidden' : undefined}>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
