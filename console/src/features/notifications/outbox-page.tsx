import { useData } from '../../api/hooks';
import { OutboxDocument, OutboxQuery } from '../../generated/graphql';
import { formatTime, humanize } from '../../lib/format';
import { links } from '../../lib/links';
import { useAddress, useCursor } from '../../lib/use-address';
import { LinkButton } from '../../ui/button';
import { Card, Page } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { Pager } from '../../ui/table';
import { SentMessageOf } from './sent-message';

function Captured({ outbox: { nodes, pageInfo } }: { outbox: OutboxQuery['sandboxOutbox'] }): JSX.Element {
  const address = useAddress();
  const openId = address.get('open') || nodes[0]?.id;
  if (!openId)
    return (
      <Card>
        <Empty title="Nothing captured yet">Send a test, a message or a campaign, and it appears here.</Empty>
      </Card>
    );
  return (
    <div className="outbox">
      <Card flush>
        <ul className="pick-list">
          {nodes.map(({ id, recipientId, channel, message }) => (
            <li key={id}>
              <button
                type="button"
                aria-pressed={id === openId}
                onClick={() => address.set({ open: id, after: address.get('after') })}
              >
                <strong>{message ? message.content.subject || message.content.text : 'Erased'}</strong>
                <small>
                  {humanize(channel)} to {channel === 'PUSH' || !message ? recipientId : message.to.join(', ')}
                  {message && ` · ${formatTime(message.at)}`}
                </small>
              </button>
            </li>
          ))}
        </ul>
        <Pager page={pageInfo} />
      </Card>
      <Card
        title="Message"
        actions={
          <LinkButton small to={links.notification(openId)}>
            Details
          </LinkButton>
        }
      >
        <SentMessageOf id={openId} />
      </Card>
    </div>
  );
}

export function OutboxPage(): JSX.Element {
  const result = useData(OutboxDocument, { after: useCursor().after }, { pollMs: 3000 });
  return (
    <Page title="Outbox" summary="What the sandbox captured in place of sending it, newest first.">
      <Loaded result={result}>{({ sandboxOutbox }) => <Captured outbox={sandboxOutbox} />}</Loaded>
    </Page>
  );
}
