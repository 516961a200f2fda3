import type { Binding } from '../lib/use-form';
import { Field, Labelled } from './fields';

export interface LineProblem {
  line?: number | null;
  message: string;
}

interface CodeProps extends Omit<Labelled, 'problems'>, Binding<string> {
  rows?: number;
  placeholder?: string;
  required?: boolean;
  problems?: LineProblem[];
}

/**
 * A text area with numbered lines, on which those with a problem are marked. An unseen copy of the text lies behind
 * it and wraps the same way, which places the numbers and gives the field its height.
 */
export function CodeField({
  value,
  onChange,
  rows = 4,
  placeholder,
  required,
  problems = [],
  ...labelled
}: CodeProps): JSX.Element {
  const faulty = new Set(problems.map(({ line }) => line));
  const described = problems.map(({ line, message }) => (line ? `Line ${line}: ${message}` : message));
  return (
    <Field {...labelled} problems={described}>
      {(control) => (
        <div className="code" data-invalid={control['aria-invalid']}>
          <div className="code-sheet" style={{ minHeight: rows * 20 + 16 }}>
            <div className="code-lines" aria-hidden="true">
              {value.split('\n').map((line, index) => (
                <div key={index} data-line={index + 1} className={faulty.has(index + 1) ? 'faulty' : undefined}>
                  <span>{line || ' '}</span>
                </div>
              ))}
            </div>
            <textarea
              {...control}
              {...{ value, placeholder, required }}
              spellCheck={false}
              onChange={(event) => onChange(event.target.value)}
            />
          </div>
        </div>
      )}
    </Field>
  );
}
