import { useData } from '../../api/hooks';
import { StaffActionsDocument } from '../../generated/graphql';
import { useAddress, useCursor } from '../../lib/use-address';
import { ChoiceFilter } from '../../ui/filters';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { Timeline } from './timeline';

const TYPES = [
  'TemplateCreated',
  'TemplateRevised',
  'TemplateArchived',
  'TemplateRestored',
  'LayoutSaved',
  'CategorySaved',
  'JobLaunched',
  'JobPaused',
  'JobResumed',
  'JobCancelled',
  'ApiKeyCreated',
  'ApiKeyRevoked',
  'Held',
  'Released',
  'DeadLettersReplayed',
  'DeadLettersDiscarded',
  'Erased',
  'SuppressionLifted',
];

export function StaffActionsPage(): JSX.Element {
  const result = useData(StaffActionsDocument, { type: useAddress().oneOf('type', TYPES), after: useCursor().after });
  return (
    <Page
      title="Staff actions"
      summary="Who changed what, newest first. Pausing a lane or disabling a provider shows as Held."
    >
      <div className="filters">
        <ChoiceFilter name="type" label="Action" options={TYPES} />
      </div>
      <Card flush>
        <Loaded result={result}>
          {({ staffActions }) => <Timeline connection={staffActions} empty={<Empty title="No actions to show" />} />}
        </Loaded>
      </Card>
    </Page>
  );
}
