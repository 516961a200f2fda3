import { useData } from '../../api/hooks';
import { AudienceCount, AudienceCountDocument, Channel } from '../../generated/graphql';
import { formatCount, people } from '../../lib/format';
import { useDebounced } from '../../lib/use-debounced';
import { Loaded } from '../../ui/states';
import type { Audience } from './audience';

const GAPS: Record<Channel, [keyof AudienceCount, string]> = {
  EMAIL: ['withoutEmail', 'an email address'],
  SMS: ['withoutPhone', 'a phone number'],
  PUSH: ['withoutDevice', 'a device'],
};

/** Who in an audience lacks something that the campaign needs. */
export function AudienceGaps({ count, channels }: { count: AudienceCount; channels: Channel[] }): JSX.Element {
  const gaps = [...channels.map((channel) => GAPS[channel]), ['withoutTimeZone', 'a time zone'] as const];
  return (
    <div>
      {gaps.map(
        ([field, thing]) =>
          count[field] > 0 && (
            <p key={field} className="muted">
              {formatCount(count[field])} without {thing}
            </p>
          ),
      )}
    </div>
  );
}

export function LiveAudienceCount({
  audience,
  channels,
}: {
  audience: Audience | undefined;
  channels: Channel[];
}): JSX.Element {
  const [settled, waiting] = useDebounced(audience);
  const result = useData(AudienceCountDocument, settled ?? { filter: [] }, { pause: !settled });
  if (!audience) return <p className="muted">Finish every condition to see who matches.</p>;
  return (
    <Loaded result={{ ...result, outdated: result.outdated || waiting }}>
      {({ audienceCount }) => (
        <>
          <strong className="audience-total" role="status">
            {people(audienceCount.total)}
          </strong>
          <AudienceGaps count={audienceCount} channels={channels} />
        </>
      )}
    </Loaded>
  );
}
