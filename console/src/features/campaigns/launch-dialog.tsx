import { useApi, useData } from '../../api/hooks';
import { AudienceCountDocument, CampaignInput, LaunchCampaignDocument } from '../../generated/graphql';
import { formatTime, humanize, people } from '../../lib/format';
import { useSession } from '../../session/session';
import { Closable, FormDialog } from '../../ui/dialog';
import { Facts } from '../../ui/layout';
import { Loaded, Notice } from '../../ui/states';
import { AudienceGaps } from './audience-count';

function startOf({ sendAt, localSendAt }: CampaignInput): string {
  if (localSendAt) return `${localSendAt.replace('T', ' at ')}, on each person's clock`;
  return sendAt && Date.parse(sendAt) > Date.now() ? formatTime(sendAt) : 'Now';
}

interface Props extends Closable {
  input: CampaignInput;
  onLaunched(jobId: string): void;
}

/** Counts the audience afresh, and launches only once that count is on the screen. */
export function LaunchDialog({ input, onLaunched, onClose }: Props): JSX.Element {
  const { viewer } = useSession();
  const { mutate } = useApi();
  const { filter, anyOf, channels } = input;
  const result = useData(AudienceCountDocument, { filter, anyOf });
  const counted = result.refreshing ? undefined : result.data;
  const total = counted?.audienceCount.total;
  const start = startOf(input);
  const launch = async (): Promise<void> =>
    onLaunched((await mutate(LaunchCampaignDocument, { input })).launchCampaign.id);
  return (
    <FormDialog
      title={`Launch ${input.campaignId}?`}
      submitLabel={total === undefined ? 'Launch' : `${start === 'Now' ? 'Send to' : 'Schedule for'} ${people(total)}`}
      disabled={total === undefined || (total === 0 && start === 'Now')}
      onSubmit={launch}
      onClose={onClose}
    >
      <Loaded result={{ ...result, data: counted }}>
        {({ audienceCount }) => (
          <>
            <p>
              This will reach up to <strong>{people(audienceCount.total)}</strong>
              {filter.length === 0 && !anyOf && ', which is everyone'}.
            </p>
            <AudienceGaps count={audienceCount} channels={channels} />
          </>
        )}
      </Loaded>
      <Facts
        facts={[
          ['Template', input.templateId],
          ['Channels', channels.map(humanize).join(', ')],
          ['Start', start],
          ['Expires', input.expiresAt && formatTime(input.expiresAt)],
        ]}
      />
      <small>
        The filter is applied as the campaign runs, so the count can still change. Opt-outs, suppressions, caps and
        quiet hours are checked for each message.
      </small>
      {viewer.sandbox && <Notice>In sandbox mode, nobody really receives it.</Notice>}
    </FormDialog>
  );
}
