import { useApi, useData } from '../../api/hooks';
import { Layout, LayoutsDocument, SaveLayoutDocument } from '../../generated/graphql';
import { useForm } from '../../lib/use-form';
import { useSession } from '../../session/session';
import { CodeField } from '../../ui/code-field';
import { Closable, Dialog, DialogButton, FormDialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { Table } from '../../ui/table';

const STARTER_HTML = '<div style="max-width: 600px; margin: auto">\n  {{content}}\n</div>';

function LayoutDialog({ layout, onClose }: { layout?: Layout } & Closable): JSX.Element {
  const { can } = useSession();
  const { mutate } = useApi();
  const { values, bind } = useForm({
    id: layout?.id ?? '',
    html: layout?.html ?? STARTER_HTML,
    text: layout?.text ?? '',
  });
  const save = (): Promise<unknown> =>
    mutate(SaveLayoutDocument, { input: { ...values, text: values.text || undefined } });
  const dialog = { title: layout?.id ?? 'New layout', wide: true, onClose };
  if (!can('market'))
    return (
      <Dialog {...dialog}>
        <div className="stack">
          <pre>{values.html}</pre>
          {values.text && <pre>{values.text}</pre>}
        </div>
      </Dialog>
    );
  return (
    <FormDialog {...dialog} submitLabel="Save layout" onSubmit={save}>
      {!layout && <TextField label="Layout id" required {...bind('id')} />}
      <CodeField
        label="HTML"
        rows={10}
        hint={
          <>
            Place <code>{'{{content}}'}</code> once.
          </>
        }
        required
        {...bind('html')}
      />
      <CodeField label="Plain text" rows={2} placeholder="Optional" {...bind('text')} />
    </FormDialog>
  );
}

export function LayoutsPage(): JSX.Element {
  const { can } = useSession();
  const result = useData(LayoutsDocument, {});
  return (
    <Page
      title="Layouts"
      parent={['Templates', '/templates']}
      summary="A frame around your emails. A template takes up a changed layout when it is next saved."
      actions={
        can('market') && (
          <DialogButton kind="primary" label="New layout">
            {(close) => <LayoutDialog onClose={close} />}
          </DialogButton>
        )
      }
    >
      <Card flush>
        <Loaded result={result}>
          {({ layouts }) => (
            <Table
              rows={layouts}
              rowKey={({ id }) => id}
              empty={<Empty title="No layouts yet">With one, every email can share a header and a footer.</Empty>}
              columns={[
                { header: 'Layout', cell: ({ id }) => id },
                { header: 'Version', kind: 'number', cell: ({ version }) => version },
                {
                  header: 'Actions',
                  kind: 'actions',
                  cell: (layout) => (
                    <DialogButton small label="Open" subject={layout.id}>
                      {(close) => <LayoutDialog layout={layout} onClose={close} />}
                    </DialogButton>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
