export type Scalar = string | number | boolean;

/** What typed text stands for: `42` is a number and `true` a boolean, while `007` and `"42"` are text. */
export function scalarOf(typed: string): Scalar {
  const text = typed.trim();
  if (/^".*"$/s.test(text)) return text.slice(1, -1);
  if (text === 'true' || text === 'false') return text === 'true';
  return /^-?(0|[1-9]\d{0,8})(\.\d+)?$/.test(text) ? Number(text) : text;
}

/** Splits at commas, other than those inside quotes. */
export function listOf(typed: string): Scalar[] {
  return (typed.match(/\s*"[^"]*"\s*(?=,|$)|[^,]+/g) ?? []).filter((item) => item.trim() !== '').map(scalarOf);
}

export function parseObject(typed: string, label: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(typed.trim() || '{}');
  } catch (error) {
    throw new Error(`${label} is not valid JSON: ${(error as Error).message}`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Error(`${label} must be a JSON object, such as {"plan": "pro"}.`);
  }
  return value as Record<string, unknown>;
}

/** A template variable: a list, an object or a boolean if it is written as one, and otherwise the text as typed. */
function variableOf(typed: string): unknown {
  try {
    const value: unknown = JSON.parse(typed);
    // `19.90` and long order numbers would not print as they were typed.
    return typeof value === 'number' && String(value) !== typed.trim() ? typed : value;
  } catch {
    return typed;
  }
}

export type TypedValues = Partial<Record<string, string>>;

export const typedValue = (typed: TypedValues, name: string): string =>
  Object.entries(typed).find(([key]) => key === name)?.[1] ?? '';

/** With `standIns`, a required variable that was left empty shows as its name, so that a preview can be drawn. */
export function variablesOf(
  declared: readonly { name: string; required: boolean }[],
  typed: TypedValues,
  standIns = false,
): Record<string, unknown> {
  return Object.fromEntries(
    declared.flatMap(({ name, required }) => {
      const text = typedValue(typed, name);
      if (text !== '') return [[name, variableOf(text)]];
      return required && standIns ? [[name, `[${name}]`]] : [];
    }),
  );
}
