import { useState } from 'react';

export interface Binding<Value> {
  value: Value;
  onChange(value: Value): void;
}

export interface Form<Values> {
  values: Values;
  set(changes: Partial<Values>): void;
  /** The props that tie a control to one field. */
  bind<Name extends keyof Values>(name: Name): Binding<Values[Name]>;
}

export function formOf<Values>(values: Values, onChange: (values: Values) => void): Form<Values> {
  return {
    values,
    set: (changes) => onChange({ ...values, ...changes }),
    bind: (name) => ({ value: values[name], onChange: (value) => onChange({ ...values, [name]: value }) }),
  };
}

export function useForm<Values>(initial: Values): Form<Values> {
  const [values, setValues] = useState(initial);
  return formOf(values, setValues);
}

export interface DraftForm<Values> extends Form<Values> {
  changed: boolean;
  discard(): void;
}

/** A form whose unsaved work survives a reload or a visit to another page, until the tab closes or its user signs out. */
export function useDraftForm<Values>(name: string, initial: Values): DraftForm<Values> {
  const storageKey = `tidings.draft.${name}`;
  const [draft, setDraft] = useState(() => JSON.parse(sessionStorage.getItem(storageKey) ?? 'null') as Values | null);
  return {
    ...formOf(draft ?? initial, (values) => {
      setDraft(values);
      sessionStorage.setItem(storageKey, JSON.stringify(values));
    }),
    changed: draft !== null && JSON.stringify(draft) !== JSON.stringify(initial),
    discard() {
      setDraft(null);
      sessionStorage.removeItem(storageKey);
    },
  };
}

export function replaceAt<Item>(items: readonly Item[], index: number, item: Item): Item[] {
  return items.map((old, at) => (at === index ? item : old));
}

export function removeAt<Item>(items: readonly Item[], index: number): Item[] {
  return items.filter((_, at) => at !== index);
}
