import type { Form } from '../../lib/use-form';
import { CodeField } from '../../ui/code-field';
import { SelectField, TextField } from '../../ui/fields';

export const DEFAULT_OPTIONS = {
  suppressions: '',
  country: '',
  dateOrder: '',
  decimal: '',
  encoding: '',
  optOut: '',
  map: '',
};

type Options = typeof DEFAULT_OPTIONS;

export function parametersOf(file: File, { map, optOut, ...plain }: Options, dryRun: boolean): URLSearchParams {
  const format = /\.(jsonl|ndjson|json)$/i.test(file.name) ? 'jsonl' : 'csv';
  const pairs = [
    ...Object.entries({ ...plain, format, source: file.name, dryRun: String(dryRun) }),
    ...map.split('\n').map((line) => ['map', line.trim()]),
    ...(plain.suppressions ? [] : optOut.split(',')).map((scope) => ['optOut', scope.trim()]),
  ];
  return new URLSearchParams(pairs.filter(([, value]) => value !== ''));
}

export function ImportOptions({ form: { values, bind } }: { form: Form<Options> }): JSX.Element {
  return (
    <>
      <SelectField
        label="It holds"
        options={[
          ['', 'Recipients'],
          ['true', 'Addresses to suppress'],
        ]}
        {...bind('suppressions')}
      />
      <div className="fields">
        <TextField label="Country of local phone numbers" placeholder="Such as GB" maxLength={2} {...bind('country')} />
        <SelectField
          label="01/02/2024 means"
          options={[
            ['', 'Reject if unclear'],
            ['dmy', '1 February'],
            ['mdy', 'January 2'],
          ]}
          {...bind('dateOrder')}
        />
        <SelectField
          label="Decimal mark"
          options={[
            ['', 'Reject if unclear'],
            ['point', 'Point: 1,234.5'],
            ['comma', 'Comma: 1.234,5'],
          ]}
          {...bind('decimal')}
        />
        <TextField
          label="Encoding"
          placeholder="utf-8"
          suggestions={['utf-8', 'windows-1252', 'utf-16le']}
          {...bind('encoding')}
        />
      </div>
      {!values.suppressions && (
        <TextField
          label="Opt every row out of"
          placeholder="Nothing, or such as all, marketing, sms"
          {...bind('optOut')}
        />
      )}
      <CodeField
        label="Column mapping"
        rows={2}
        placeholder="Customer No=id"
        hint="One COLUMN=FIELD a line, for headers that are not recognised. Map to ignore to leave a column out."
        {...bind('map')}
      />
    </>
  );
}
