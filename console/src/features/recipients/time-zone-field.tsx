import type { Binding } from '../../lib/use-form';
import { Labelled, TextField } from '../../ui/fields';

const ZONES = (Intl as { supportedValuesOf?(key: 'timeZone'): string[] }).supportedValuesOf?.('timeZone');

export function TimeZoneField(props: Labelled & Binding<string>): JSX.Element {
  return <TextField placeholder="Europe/Lisbon" suggestions={ZONES} {...props} />;
}
