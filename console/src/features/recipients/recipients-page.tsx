import { Link } from 'react-router-dom';
import { useData } from '../../api/hooks';
import { RecipientsDocument } from '../../generated/graphql';
import { links } from '../../lib/links';
import { useAddress, useCursor } from '../../lib/use-address';
import { useSession } from '../../session/session';
import { LinkButton } from '../../ui/button';
import { TextFilter } from '../../ui/filters';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { PagedTable } from '../../ui/table';
import { ProfileButton } from './profile-dialog';

export function RecipientsPage(): JSX.Element {
  const { can } = useSession();
  const search = useAddress().get('search') || undefined;
  const result = useData(RecipientsDocument, { search, after: useCursor().after });
  return (
    <Page
      title="Recipients"
      summary="The people you can notify."
      actions={
        can('send') && (
          <>
            <LinkButton to="/recipients/import">Import a file</LinkButton>
            <ProfileButton kind="primary" />
          </>
        )
      }
    >
      <TextFilter
        name="search"
        label="Search"
        placeholder="The start of an id, or a whole email address or phone number"
      />
      <Card flush>
        <Loaded result={result}>
          {({ recipients }) => (
            <PagedTable
              connection={recipients}
              rowKey={({ id }) => id}
              empty={
                search ? (
                  <Empty title="Nobody matches">Names are not searched, and an address must be whole.</Empty>
                ) : (
                  <Empty title="No recipients yet">Add one, or import a CSV file.</Empty>
                )
              }
              columns={[
                { header: 'ID', cell: ({ id }) => <Link to={links.recipient(id)}>{id}</Link> },
                { header: 'Name', cell: ({ name }) => name },
                { header: 'Email', cell: ({ email }) => email },
                { header: 'Phone', cell: ({ phone }) => phone },
                { header: 'Locale', cell: ({ locale }) => locale },
                { header: 'Time zone', cell: ({ timeZone }) => timeZone },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
