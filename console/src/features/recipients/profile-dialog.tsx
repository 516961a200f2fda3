import { useState } from 'react';
import { useApi } from '../../api/hooks';
import { ProfileFragment, RecipientDocument, UpsertRecipientDocument } from '../../generated/graphql';
import { useForm } from '../../lib/use-form';
import { parseObject } from '../../lib/values';
import type { Look } from '../../ui/button';
import { CodeField } from '../../ui/code-field';
import { Closable, DialogButton, FormDialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { toast } from '../../ui/toasts';
import { TimeZoneField } from './time-zone-field';

const TEXT_FIELDS = ['name', 'email', 'phone', 'locale', 'timeZone'] as const;

/** Only what differs, with null for what was removed, so that changes made elsewhere meanwhile stay. */
function changes(before: object, after: object): Record<string, unknown> {
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const names = [...new Set([...old.keys(), ...next.keys()])];
  const differs = (name: string): boolean =>
    JSON.stringify(old.get(name) ?? null) !== JSON.stringify(next.get(name) ?? null);
  return Object.fromEntries(names.filter(differs).map((name) => [name, next.get(name) ?? null]));
}

function textsOf(profile: Partial<ProfileFragment> | undefined): object {
  return Object.fromEntries(TEXT_FIELDS.map((name) => [name, profile?.[name]?.trim() || null]));
}

function ProfileDialog({ onClose, ...props }: { profile?: ProfileFragment } & Closable): JSX.Element {
  const { query, mutate } = useApi();
  const [profile] = useState(props.profile);
  const attributes = (profile?.attributes ?? {}) as object;
  const { values, bind } = useForm({
    id: profile?.id ?? '',
    name: profile?.name ?? '',
    email: profile?.email ?? '',
    phone: profile?.phone ?? '',
    locale: profile?.locale ?? '',
    timeZone: profile?.timeZone ?? '',
    attributes: Object.keys(attributes).length > 0 ? JSON.stringify(attributes, null, 2) : '',
  });

  async function save(): Promise<void> {
    const id = values.id.trim();
    const input = {
      id,
      ...changes(textsOf(profile), textsOf(values)),
      attributes: changes(attributes, parseObject(values.attributes, 'Attributes')),
    };
    if (!profile && (await query(RecipientDocument, { id })).recipient)
      throw new Error(`There is already a recipient with the id ${id}.`);
    const [rejection] = (await mutate(UpsertRecipientDocument, { input })).upsertRecipients.rejected;
    if (rejection) throw new Error(rejection.message);
    toast(`Saved ${id}.`);
  }

  return (
    <FormDialog
      title={profile ? 'Edit profile' : 'Add a recipient'}
      submitLabel="Save recipient"
      onSubmit={save}
      onClose={onClose}
    >
      {!profile && (
        <TextField
          label="Recipient id"
          placeholder="user-1"
          hint="Your own id for the person. It outlives erasure, so do not use an address."
          required
          {...bind('id')}
        />
      )}
      <TextField label="Name" {...bind('name')} />
      <div className="fields">
        <TextField label="Email" inputMode="email" {...bind('email')} />
        <TextField label="Phone" type="tel" placeholder="+12025550100" {...bind('phone')} />
        <TextField label="Locale" placeholder="pt-BR" {...bind('locale')} />
        <TimeZoneField label="Time zone" {...bind('timeZone')} />
      </div>
      <CodeField
        label="Attributes"
        rows={3}
        placeholder='{"plan": "pro"}'
        hint="Campaigns filter on these, and templates can print them."
        {...bind('attributes')}
      />
    </FormDialog>
  );
}

export function ProfileButton({ profile, ...look }: { profile?: ProfileFragment } & Look): JSX.Element {
  return (
    <DialogButton {...look} label={profile ? 'Edit' : 'Add a recipient'}>
      {(close) => <ProfileDialog profile={profile} onClose={close} />}
    </DialogButton>
  );
}
