import { useData } from '../../api/hooks';
import { TemplateDocument } from '../../generated/graphql';
import { useAddress } from '../../lib/use-address';
import { Missing } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { draftName } from './draft';
import { TemplateEditor } from './template-editor';

export function NewTemplatePage(): JSX.Element {
  return <TemplateEditor />;
}

export function TemplatePage(): JSX.Element {
  const address = useAddress();
  const result = useData(TemplateDocument, {
    id: address.get('id'),
    version: Number(address.get('version')) || undefined,
  });
  return (
    <Loaded result={result}>
      {({ template }) =>
        template ? (
          <TemplateEditor key={draftName(template)} stored={template} />
        ) : (
          <Missing title="Template not found">No template has this id and version.</Missing>
        )
      }
    </Loaded>
  );
}
