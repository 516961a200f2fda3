import { useData } from '../../api/hooks';
import { SampleAttributesDocument } from '../../generated/graphql';
import { Binding, formOf, removeAt, replaceAt } from '../../lib/use-form';
import { useSession } from '../../session/session';
import { Button, RemoveButton } from '../../ui/button';
import { SelectField, TextField } from '../../ui/fields';
import { conditionOf, NEW_RULE, Rule, Rules, takesList, takesValue, TESTS } from './audience';

const PROFILE_FIELDS = ['id', 'name', 'email', 'phone', 'locale', 'timeZone'];
const TEST_OPTIONS = Object.entries(TESTS) as [Rule['test'], string][];

/** Says so when a value is not taken as text, since `42` never equals `"42"`. */
function valueHint(rule: Rule): string | undefined {
  const { value } = conditionOf(rule);
  if (rule.value.trim() === '') return undefined;
  if (takesList(rule)) return JSON.stringify(value);
  const mayBeText = ['EQ', 'NEQ'].includes(rule.test);
  return mayBeText && typeof value !== 'string' ? `Read as a ${typeof value}. For text, add quotes.` : undefined;
}

function placeholderOf(rule: Rule): string {
  if (takesList(rule)) return 'DE, FR, NL';
  if (rule.test === 'WITHIN_DAYS') return '30';
  return /^[GL]T/.test(rule.test) ? '10 or 2022-07-01' : 'Value';
}

function RuleList({ value: rules, onChange, attributes }: Binding<Rule[]> & { attributes: string[] }): JSX.Element {
  return (
    <>
      {rules.map((rule, index) => {
        const { bind } = formOf(rule, (changed) => onChange(replaceAt(rules, index, changed)));
        return (
          <div key={index} className="inline-fields">
            <TextField
              bare
              label="Attribute"
              placeholder="Attribute"
              suggestions={attributes}
              required
              {...bind('attribute')}
            />
            <SelectField bare label="Test" options={TEST_OPTIONS} {...bind('test')} />
            {takesValue(rule) && (
              <TextField
                bare
                label="Value"
                placeholder={placeholderOf(rule)}
                hint={valueHint(rule)}
                required
                {...bind('value')}
              />
            )}
            <RemoveButton label="Remove condition" onClick={() => onChange(removeAt(rules, index))} />
          </div>
        );
      })}
      <div>
        <Button small onClick={() => onChange([...rules, NEW_RULE])}>
          Add condition
        </Button>
      </div>
    </>
  );
}

export function FilterBuilder({ value, onChange }: Binding<Rules>): JSX.Element {
  const { can } = useSession();
  const sample = useData(SampleAttributesDocument, {}, { pause: !can('seePeople') }).data?.recipients.nodes ?? [];
  const attributes = [
    ...new Set([...sample.flatMap((person) => Object.keys((person.attributes ?? {}) as object)), ...PROFILE_FIELDS]),
  ];
  const { all, anyOf } = value;
  const setGroups = (groups: Rule[][]): void => onChange({ all, anyOf: groups.filter((group) => group.length > 0) });
  return (
    <>
      <p className="muted">
        {all.length > 0 ? 'People who meet all of these:' : 'Everyone, until you add a condition.'}
      </p>
      <RuleList attributes={attributes} value={all} onChange={(rules) => onChange({ all: rules, anyOf })} />
      {anyOf.map((group, index) => (
        <div key={index} className="condition-group stack" role="group" aria-label={`Alternative ${index + 1}`}>
          <p className="muted">{index === 0 ? 'And who meet either all of these:' : 'Or all of these:'}</p>
          <RuleList
            attributes={attributes}
            value={group}
            onChange={(rules) => setGroups(replaceAt(anyOf, index, rules))}
          />
        </div>
      ))}
      <div>
        <Button small onClick={() => setGroups([...anyOf, [NEW_RULE], ...(anyOf.length === 0 ? [[NEW_RULE]] : [])])}>
          {anyOf.length === 0 ? 'Add an either/or' : 'Add an alternative'}
        </Button>
      </div>
    </>
  );
}
