import { useApi } from '../../api/hooks';
import { ArchiveTemplateDocument, StoredTemplateFragment } from '../../generated/graphql';
import { ActionButton } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';

export function ArchiveButton({ template: { id, archived } }: { template: StoredTemplateFragment }): JSX.Element {
  const { mutate } = useApi();
  const toggle = (): Promise<unknown> => mutate(ArchiveTemplateDocument, { id, archived: !archived });
  if (archived) return <ActionButton action={toggle}>Restore</ActionButton>;
  return (
    <ConfirmButton label="Archive" question={`Archive ${id}?`} danger onConfirm={toggle}>
      New sends and campaigns that name it are refused until you restore it. Those already accepted go on.
    </ConfirmButton>
  );
}
