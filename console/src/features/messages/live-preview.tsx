import { useState } from 'react';
import { messageOf } from '../../api/errors';
import { useData } from '../../api/hooks';
import { PreviewDocument, PreviewInput } from '../../generated/graphql';
import { useDebounced } from '../../lib/use-debounced';
import { useSession } from '../../session/session';
import { Loaded, Notice } from '../../ui/states';
import { RecipientField } from '../recipients/recipient-field';
import { MessageView } from './message-view';

/** Renders a template or a draft as it changes, for a sample person or one whom the user picks. */
export function LivePreview({ input, blocked }: { input: PreviewInput; blocked?: string }): JSX.Element {
  const { can } = useSession();
  const [recipientId, setRecipientId] = useState('');
  const [settled] = useDebounced({ ...input, recipientId: recipientId.trim() || undefined });
  const result = useData(PreviewDocument, { input: settled }, { pause: blocked !== undefined });
  const refusal = blocked ?? (result.error?.graphQLErrors.length ? messageOf(result.error) : undefined);

  return (
    <>
      {can('seePeople') && (
        <RecipientField
          label="Preview for"
          placeholder="A sample person"
          value={recipientId}
          onChange={setRecipientId}
        />
      )}
      {refusal ? (
        <Notice tone="warn">{refusal}</Notice>
      ) : (
        <Loaded result={result}>{({ previewTemplate }) => <MessageView content={previewTemplate} />}</Loaded>
      )}
    </>
  );
}
