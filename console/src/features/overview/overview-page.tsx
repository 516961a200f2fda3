import { Link } from 'react-router-dom';
import { useData, useLive } from '../../api/hooks';
import { HealthDocument, LiveTotalsDocument, TotalsFragment } from '../../generated/graphql';
import { formatCount, formatRate } from '../../lib/format';
import { ratePerSecond, useSamples } from '../../lib/use-samples';
import { useSession } from '../../session/session';
import { Chart, Line } from '../../ui/chart';
import { Card, Page, Stat } from '../../ui/layout';
import { LiveBadge, Loaded } from '../../ui/states';
import { FirstRunGuide } from './first-run-guide';
import { Lanes } from './lanes';
import { Providers } from './providers';

const CHART_SECONDS = 300;
const SMOOTHING_SECONDS = 3;
const LINES: Line[] = [
  { label: 'Sent', color: '--accent' },
  { label: 'Failed', color: '--bad' },
];

function Throughput({ totals }: { totals: TotalsFragment }): JSX.Element {
  const { can } = useSession();
  const samples = useSamples([totals.sent, totals.failed], CHART_SECONDS);
  const rates = (counter: number): number[] =>
    samples.map((_, index) => ratePerSecond(samples, counter, SMOOTHING_SECONDS, index)).slice(1);
  const deadLetterNote = can('audit') ? <Link to="/dead-letters">Review</Link> : 'Need attention';
  return (
    <>
      <div className="stats">
        <Stat
          label="Sends a second"
          value={formatRate(ratePerSecond(samples, 0, SMOOTHING_SECONDS))}
          note={`Over the last ${SMOOTHING_SECONDS} seconds`}
        />
        <Stat
          label="Sent"
          value={formatCount(totals.sent)}
          note={`${formatCount(totals.delivered)} delivered, ${formatCount(totals.bounced)} bounced`}
        />
        <Stat
          label="Queued"
          value={formatCount(totals.queued)}
          note={`${formatCount(totals.deferred)} more deferred`}
        />
        <Stat label="Skipped" value={formatCount(totals.skipped)} note="Consent, caps, address" />
        <Stat
          label="Dead letters"
          value={formatCount(totals.deadLetters)}
          note={totals.deadLetters > 0 ? deadLetterNote : 'Nothing to review'}
        />
      </div>
      <Card title="Messages a second" actions={<LiveBadge />}>
        <Chart
          label="Messages sent and failed a second, since this page opened"
          lines={LINES}
          data={[samples.slice(1).map(({ atSeconds }) => atSeconds), rates(0), rates(1)]}
        />
      </Card>
    </>
  );
}

export function OverviewPage(): JSX.Element {
  const { can } = useSession();
  const health = useData(HealthDocument, {}, { pollMs: 2000 });
  const live = useLive(LiveTotalsDocument, {});
  return (
    <Page title="Overview">
      <Loaded result={health}>
        {({ totals, lanes, providers }) => (
          <div className="stack loose">
            {totals.sent === 0 && can('seeTemplates') && <FirstRunGuide />}
            <Throughput totals={live?.totals ?? totals} />
            <div className="columns">
              <Lanes lanes={lanes} />
              <Providers providers={providers} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
