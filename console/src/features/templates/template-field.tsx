import { useData } from '../../api/hooks';
import { Channel, TemplateIdsDocument, TemplateOutlineDocument, TemplateOutlineQuery } from '../../generated/graphql';
import { messageOf } from '../../api/errors';
import type { Binding } from '../../lib/use-form';
import { CHANNELS } from '../../lib/vocabulary';
import { SelectField } from '../../ui/fields';

export type TemplateOutline = NonNullable<TemplateOutlineQuery['template']>;

export function channelsOf({ contents }: { contents: { channel: Channel }[] }): Channel[] {
  return CHANNELS.filter((channel) => contents.some((content) => content.channel === channel));
}

export function useTemplateOutline(id: string): TemplateOutline | undefined {
  const template = useData(TemplateOutlineDocument, { id }, { pause: id === '' }).data?.template;
  return template?.id === id ? template : undefined;
}

export function TemplateField({ problems = [], ...binding }: Binding<string> & { problems?: string[] }): JSX.Element {
  const { data, error } = useData(TemplateIdsDocument, {});
  const ids = data?.templates.nodes.map(({ id }) => id);
  return (
    <SelectField
      label="Template"
      required
      hint={ids?.length === 0 && 'There are no templates yet. Write one first.'}
      problems={error ? [messageOf(error)] : problems}
      options={[['', 'Choose…'], ...(ids ?? []).map((id) => [id, id] as const)]}
      {...binding}
    />
  );
}
