import { useData } from '../../api/hooks';
import { AsSentFragment, SentMessageDocument } from '../../generated/graphql';
import { Empty, Loaded } from '../../ui/states';
import { Time } from '../../ui/text';
import { MessageView } from '../messages/message-view';

export function SentMessage({ notification }: { notification?: AsSentFragment | null }): JSX.Element {
  if (!notification?.message)
    return (
      <Empty title="No message to show">There is none before the first attempt, or once the person is erased.</Empty>
    );
  const { to, at, content } = notification.message;
  return (
    <div className="stack">
      <p className="muted">
        To {to.join(', ')}, <Time at={at} />
      </p>
      <MessageView content={content} />
    </div>
  );
}

export function SentMessageOf({ id }: { id: string }): JSX.Element {
  return (
    <Loaded result={useData(SentMessageDocument, { id })}>
      {({ notification }) => <SentMessage notification={notification} />}
    </Loaded>
  );
}
