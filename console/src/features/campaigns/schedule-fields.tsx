import type { Form } from '../../lib/use-form';
import { useSession } from '../../session/session';
import { Checkbox, SelectField, TextField } from '../../ui/fields';
import { TimeZoneField } from '../recipients/time-zone-field';
import type { LaunchForm } from './launch-form';

export function ScheduleFields({ form: { values, bind } }: { form: Form<LaunchForm> }): JSX.Element {
  const { can } = useSession();
  const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <>
      <div className="fields">
        <SelectField
          label="Start"
          options={[
            ['NOW', 'Now'],
            ['AT', 'At a set time'],
            ['LOCAL', "At each person's local time"],
          ]}
          {...bind('timing')}
        />
        {values.timing !== 'NOW' && (
          <TextField
            label="Date and time"
            type="datetime-local"
            required
            hint={values.timing === 'AT' ? `In ${ownZone}.` : "On each person's clock."}
            {...bind('startsAt')}
          />
        )}
      </div>
      <details>
        <summary>Pace, expiry and safeguards</summary>
        <div className="stack">
          <div className="fields">
            <TextField
              label="Messages a second"
              type="number"
              min={1}
              placeholder="No limit"
              hint="On each channel."
              {...bind('ratePerSecond')}
            />
            <TextField
              label="Most recipients"
              type="number"
              min={1}
              placeholder="No limit"
              hint="A larger audience is refused."
              {...bind('maxRecipients')}
            />
            <TextField
              label="Expires"
              type="datetime-local"
              hint={`Nothing is sent after this, in ${ownZone}.`}
              {...bind('expiresAt')}
            />
            <TimeZoneField label="Fallback time zone" hint="For people who have none." {...bind('fallbackTimeZone')} />
            {can('administer') && <SelectField label="Priority" options={['BULK', 'HIGH']} {...bind('priority')} />}
          </div>
          <Checkbox label="Skip people whom an earlier launch of this name reached" {...bind('dedupe')} />
          <Checkbox label="Pause when failures or bounces spike" {...bind('autoPause')} />
        </div>
      </details>
    </>
  );
}
