import { useAddress } from '../lib/use-address';
import { SearchField, SelectField, TextField } from './fields';

/** Each filter keeps its value in the page's address, under `name`. */
interface FilterProps {
  name: string;
  label: string;
}

export function TextFilter({
  name,
  ...rest
}: FilterProps & { placeholder?: string; suggestions?: string[] }): JSX.Element {
  const address = useAddress();
  return <SearchField {...rest} value={address.get(name)} onChange={(value) => address.set({ [name]: value })} />;
}

export function ChoiceFilter({ name, label, options }: FilterProps & { options: readonly string[] }): JSX.Element {
  const address = useAddress();
  return (
    <SelectField
      label={label}
      options={[['', 'Any'], ...options]}
      value={address.get(name)}
      onChange={(value) => address.set({ [name]: value })}
    />
  );
}

export function TimeFilter({ name, label }: FilterProps): JSX.Element {
  const address = useAddress();
  return (
    <TextField
      label={label}
      type="datetime-local"
      value={address.get(name)}
      onChange={(value) => address.set({ [name]: value })}
    />
  );
}
