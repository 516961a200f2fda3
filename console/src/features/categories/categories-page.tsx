import { useData } from '../../api/hooks';
import { CategoriesDocument, Category } from '../../generated/graphql';
import { formatCount, formatDuration, humanize } from '../../lib/format';
import { useSession } from '../../session/session';
import { DialogButton } from '../../ui/dialog';
import { Card, Page } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { Table } from '../../ui/table';
import { CategoryDialog, OVER_CAP, QUIET_HOURS, UNKNOWN_OUTCOME } from './category-dialog';

function consentOf({ allowsOptOut, requiresOptIn }: Category): string {
  if (requiresOptIn) return 'Must opt in';
  return allowsOptOut ? 'Can opt out' : 'Always sent';
}

function Cap({ category: { capLimit, capWindowSeconds, overCap } }: { category: Category }): JSX.Element {
  if (capLimit == null) return <>None</>;
  return (
    <>
      {formatCount(capLimit)} in {formatDuration(capWindowSeconds ?? 0)}
      <small>Then {OVER_CAP[overCap].toLowerCase()}</small>
    </>
  );
}

export function CategoriesPage(): JSX.Element {
  const mayEdit = useSession().can('administer');
  const result = useData(CategoriesDocument, {});
  const all = result.data?.categories ?? [];
  const model = all.find(({ id }) => id === 'product');
  return (
    <Page
      title="Categories"
      summary="Each template belongs to one, which sets its rules for consent, quiet hours and frequency."
      actions={
        mayEdit &&
        model && (
          <DialogButton kind="primary" label="New category">
            {(close) => <CategoryDialog category={model} takenIds={all.map(({ id }) => id)} onClose={close} />}
          </DialogButton>
        )
      }
    >
      <Card flush>
        <Loaded result={result}>
          {({ categories }) => (
            <Table
              rows={categories}
              rowKey={({ id }) => id}
              columns={[
                {
                  header: 'Category',
                  cell: ({ id, name }) => (
                    <>
                      {name}
                      <small>{id}</small>
                    </>
                  ),
                },
                { header: 'Priority', cell: ({ priority }) => humanize(priority) },
                { header: 'Consent', cell: consentOf },
                { header: 'Quiet hours', cell: ({ quietHours }) => QUIET_HOURS[quietHours] },
                { header: 'Cap', cell: (category) => <Cap category={category} /> },
                { header: 'Unknown outcome', cell: ({ onUnknownOutcome }) => UNKNOWN_OUTCOME[onUnknownOutcome] },
                { header: 'Expires after', cell: ({ maxAgeSeconds }) => formatDuration(maxAgeSeconds) },
                mayEdit && {
                  header: 'Actions',
                  kind: 'actions',
                  cell: (category) => (
                    <DialogButton small label="Edit" subject={category.name}>
                      {(close) => <CategoryDialog category={category} onClose={close} />}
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
