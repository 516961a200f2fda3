import { Link } from 'react-router-dom';
import { useData } from '../../api/hooks';
import { TemplatesDocument } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { links } from '../../lib/links';
import { useAddress, useCursor } from '../../lib/use-address';
import { useSession } from '../../session/session';
import { Badge } from '../../ui/badge';
import { LinkButton } from '../../ui/button';
import { Checkbox } from '../../ui/fields';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { PagedTable } from '../../ui/table';
import { Time } from '../../ui/text';

const distinct = (values: string[]): string | null => [...new Set(values)].join(', ') || null;

export function TemplatesPage(): JSX.Element {
  const { can } = useSession();
  const address = useAddress();
  const includeArchived = address.get('archived') !== '';
  const result = useData(TemplatesDocument, { includeArchived, after: useCursor().after });
  return (
    <Page
      title="Templates"
      summary="What you say, for each channel and language."
      actions={
        <>
          <LinkButton to="/templates/layouts">Layouts</LinkButton>
          {can('market') && (
            <LinkButton kind="primary" to="/templates/new">
              New template
            </LinkButton>
          )}
        </>
      }
    >
      <Checkbox
        label="Show archived"
        value={includeArchived}
        onChange={(shown) => address.set({ archived: shown ? 'yes' : '' })}
      />
      <Card flush>
        <Loaded result={result}>
          {({ templates }) => (
            <PagedTable
              connection={templates}
              rowKey={({ id }) => id}
              empty={<Empty title="No templates yet">Every notification and campaign is made from one.</Empty>}
              columns={[
                {
                  header: 'Template',
                  cell: ({ id, archived }) => (
                    <>
                      <Link to={links.template(id)}>{id}</Link> {archived && <Badge>Archived</Badge>}
                    </>
                  ),
                },
                { header: 'Category', cell: ({ category }) => category },
                {
                  header: 'Channels',
                  cell: ({ contents }) => distinct(contents.map(({ channel }) => humanize(channel))),
                },
                { header: 'Locales', cell: ({ contents }) => distinct(contents.flatMap(({ locale }) => locale ?? [])) },
                { header: 'Version', kind: 'number', cell: ({ version }) => version },
                { header: 'Saved', cell: ({ createdAt }) => <Time at={createdAt} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
