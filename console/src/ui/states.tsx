import type { ReactNode } from 'react';
import { reconnecting } from '../api/client';
import { messageOf } from '../api/errors';
import type { Loading } from '../api/hooks';
import { useStore } from '../lib/store';
import { Badge, Tone } from './badge';
import { Button } from './button';

export function Notice({
  tone = 'info',
  action,
  children,
}: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}): JSX.Element {
  return (
    <div className={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <div>{children}</div>
      {action}
    </div>
  );
}

export function ErrorNotice({ error, onRetry }: { error: unknown; onRetry?(): void }): JSX.Element | null {
  if (!error) return null;
  return (
    <Notice
      tone="bad"
      action={
        onRetry && (
          <Button small onClick={onRetry}>
            Try again
          </Button>
        )
      }
    >
      {messageOf(error)}
    </Notice>
  );
}

export function Empty({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}): JSX.Element {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Skeleton(): JSX.Element {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

/** A query's loading and error states, and its children once there is an answer. */
export function Loaded<Data>({
  result,
  children,
}: {
  result: Loading<Data>;
  children(data: Data): ReactNode;
}): JSX.Element {
  const { data, error, outdated, reload } = result;
  return (
    <div className="loaded" aria-busy={outdated}>
      <ErrorNotice error={error} onRetry={reload} />
      {data === undefined ? !error && <Skeleton /> : children(data)}
    </div>
  );
}

export function LiveBadge(): JSX.Element {
  return (
    <span role="status">
      {useStore(reconnecting) ? <Badge tone="warn">Reconnecting</Badge> : <Badge tone="good">Live</Badge>}
    </span>
  );
}
