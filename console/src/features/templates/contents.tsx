import type { Channel, TemplateProblem } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { Binding, formOf, removeAt, replaceAt } from '../../lib/use-form';
import { CHANNELS } from '../../lib/vocabulary';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { Card, Tabs } from '../../ui/layout';
import { Notice } from '../../ui/states';
import { ContentFields } from './content-fields';
import { ContentDraft, contentLabel, emptyContent, problemsAt } from './draft';

interface Props extends Binding<ContentDraft[]> {
  selected: number;
  onSelect(index: number): void;
  editable: boolean;
  problems: TemplateProblem[];
}

/** One tab for each channel and locale. */
export function Contents({ value: contents, onChange, selected, onSelect, editable, problems }: Props): JSX.Element {
  const label = contentLabel(contents[selected]);
  const problemsOf = (index: number): TemplateProblem[] => problemsAt(problems, `contents[${index}]`);

  function add(channel: Channel): void {
    // A translation starts from the text that it translates.
    const original = contents.find((content) => content.channel === channel);
    onChange([...contents, original ? { ...original, locale: '' } : emptyContent(channel)]);
    onSelect(contents.length);
  }

  const adders = CHANNELS.map((channel) => (
    <Button key={channel} small aria-label={`Add ${humanize(channel)}`} onClick={() => add(channel)}>
      + {humanize(channel)}
    </Button>
  ));
  return (
    <Card title="Content" actions={editable && adders}>
      <Tabs
        label="Channel and locale"
        value={selected}
        onChange={onSelect}
        tabs={contents.map((content, index) => [
          index,
          <>
            {contentLabel(content)}{' '}
            {problemsOf(index).length > 0 && <Badge tone="bad">{problemsOf(index).length}</Badge>}
          </>,
        ])}
      />
      {problems
        .filter(({ field }) => field === 'contents')
        .map(({ message }) => (
          <Notice key={message} tone="bad">
            {message}
          </Notice>
        ))}
      <fieldset className="stack" disabled={!editable}>
        <ContentFields
          key={selected}
          form={formOf(contents[selected], (content) => onChange(replaceAt(contents, selected, content)))}
          problems={problemsOf(selected)}
        />
      </fieldset>
      {editable && contents.length > 1 && (
        <div>
          <ConfirmButton
            small
            label="Remove this content"
            question={`Remove ${label}?`}
            danger
            onConfirm={async () => onChange(removeAt(contents, selected))}
          >
            It is left out of the next version that you save.
          </ConfirmButton>
        </div>
      )}
    </Card>
  );
}
