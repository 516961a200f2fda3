import { FormEvent, useState } from 'react';
import { Link, useNavigate } from 'react-router-dom';
import { useApi, useData, useTask } from '../../api/hooks';
import {
  CheckTemplateDocument,
  CreateTemplateDocument,
  ReviseTemplateDocument,
  StoredTemplateFragment,
} from '../../generated/graphql';
import { plural } from '../../lib/format';
import { links } from '../../lib/links';
import { useAddress } from '../../lib/use-address';
import { useDebounced } from '../../lib/use-debounced';
import { useDraftForm } from '../../lib/use-form';
import { TypedValues, variablesOf } from '../../lib/values';
import { useSession } from '../../session/session';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { Card, Page } from '../../ui/layout';
import { ErrorNotice, Notice } from '../../ui/states';
import { toast } from '../../ui/toasts';
import { useCategories } from '../categories/use-categories';
import { LivePreview } from '../messages/live-preview';
import { VariableValues } from '../messages/variable-values';
import { ArchiveButton } from './archive-button';
import { Contents } from './contents';
import { draftName, draftOf, inputOf, STARTER } from './draft';
import { SyntaxHelp } from './syntax-help';
import { TemplateSettings } from './template-settings';
import { TestSendButton } from './test-send';
import { VariableDeclarations } from './variable-declarations';
import { VersionsButton } from './versions';

/** Writes a new template, or the next version of a stored one. */
export function TemplateEditor({ stored }: { stored?: StoredTemplateFragment }): JSX.Element {
  const { can } = useSession();
  const { mutate } = useApi();
  const navigate = useNavigate();
  const fromGuide = useAddress().get('from') === 'guide';
  const saving = useTask();
  const { mayUse } = useCategories();
  const form = useDraftForm(draftName(stored), stored ? draftOf(stored) : STARTER);
  const [selected, select] = useState(0);
  const [samples, setSamples] = useState<TypedValues>({});

  const draft = form.values;
  const input = inputOf(draft);
  const index = Math.min(selected, draft.contents.length - 1);
  const { channel, locale } = draft.contents[index];
  const editable = can('market') && (!stored || mayUse(stored.category));
  const outdated = stored !== undefined && stored.version < stored.latestVersion;
  const [settled] = useDebounced(input);
  const problems = useData(CheckTemplateDocument, { input: settled }, { pause: !editable }).data?.checkTemplate ?? [];
  const source = stored && !form.changed ? { templateId: stored.id, version: stored.version } : { draft: input };
  const variables = draft.variables.filter(({ name }) => name !== '');

  function save(event: FormEvent): void {
    event.preventDefault();
    if (saving.busy) return;
    void saving.run(async () => {
      const { saved } = await mutate(stored ? ReviseTemplateDocument : CreateTemplateDocument, { input });
      toast(`Saved version ${saved.version} of ${saved.id}.`);
      form.discard();
      navigate(fromGuide ? '/' : links.template(saved.id), { replace: true });
    });
  }

  const actions = (
    <>
      {stored && <VersionsButton template={stored} />}
      {stored && editable && <ArchiveButton template={stored} />}
      {stored && editable && !stored.archived && !outdated && (
        <TestSendButton template={stored} channel={channel} samples={samples} unsaved={form.changed} />
      )}
      {form.changed && (
        <ConfirmButton
          label="Discard changes"
          question="Discard your changes?"
          danger
          onConfirm={async () => form.discard()}
        >
          What you have not saved is lost.
        </ConfirmButton>
      )}
      {editable && (
        <Button
          kind="primary"
          type="submit"
          form="template"
          aria-busy={saving.busy}
          disabled={stored && !form.changed && !outdated}
        >
          {stored ? `Save as version ${stored.latestVersion + 1}` : 'Save template'}
        </Button>
      )}
    </>
  );
  const badges = stored && (
    <>
      <Badge>Version {stored.version}</Badge>
      {stored.archived && <Badge tone="warn">Archived</Badge>}
      {form.changed && <Badge tone="warn">Unsaved</Badge>}
    </>
  );
  return (
    <Page title={stored?.id ?? 'New template'} parent={['Templates', '/templates']} badge={badges} actions={actions}>
      <ErrorNotice error={saving.error} />
      {outdated && (
        <Notice>
          This is an earlier version. Sends use{' '}
          <Link to={links.template(stored.id)}>version {stored.latestVersion}</Link>.
        </Notice>
      )}
      <div className="columns">
        <form id="template" className="stack loose" onSubmit={save}>
          <TemplateSettings form={form} isNew={!stored} editable={editable} problems={problems} />
          <Contents
            {...form.bind('contents')}
            selected={index}
            onSelect={select}
            editable={editable}
            problems={problems}
          />
          <VariableDeclarations {...form.bind('variables')} editable={editable} problems={problems} />
          {editable && <SyntaxHelp />}
        </form>
        <div className="sticky">
          <Card title="Preview">
            <LivePreview
              input={{
                ...source,
                channel,
                locale: locale || undefined,
                variables: variablesOf(variables, samples, true),
              }}
              blocked={
                problems.length > 0 ? `Fix ${plural(problems.length, 'problem')} to see the preview.` : undefined
              }
            />
            <VariableValues samples declared={variables} value={samples} onChange={setSamples} />
          </Card>
        </div>
      </div>
    </Page>
  );
}
