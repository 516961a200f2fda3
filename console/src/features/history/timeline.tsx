import { Link } from 'react-router-dom';
import type { EntryFragment } from '../../generated/graphql';
import { formatTime, humanize } from '../../lib/format';
import { links } from '../../lib/links';
import type { Tone } from '../../ui/badge';
import { Dialog, DialogButton } from '../../ui/dialog';
import { Connection, Pager } from '../../ui/table';
import { Time } from '../../ui/text';
import { SentMessageOf } from '../notifications/sent-message';

const TONES: Partial<Record<string, Tone>> = {
  Sent: 'good',
  Delivered: 'good',
  Queued: 'info',
  Attempted: 'info',
  Deferred: 'warn',
  AttemptFailed: 'warn',
  Held: 'warn',
  Failed: 'bad',
  Bounced: 'bad',
  Complained: 'bad',
  Stopped: 'bad',
  Suppressed: 'bad',
  Erased: 'bad',
};

const LINKS: Partial<Record<string, (id: string) => string>> = {
  jobId: links.job,
  templateId: links.template,
  recipientId: links.recipient,
};

const isNested = (value: unknown): boolean => [value].flat().some((item) => typeof item === 'object');

function textOf(name: string, value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  const instant = /^(starts|expires|due|send|occurred)At$/.test(name) ? new Date(value as string | number) : undefined;
  return instant ? formatTime(instant.toISOString()) : [value].flat().join(', ');
}

function Details({ details }: { details: unknown }): JSX.Element {
  const entries = Object.entries((details ?? {}) as Record<string, unknown>).filter(([, value]) => value != null);
  const nested = entries.filter(([, value]) => isNested(value));
  return (
    <>
      <dl className="details">
        {entries
          .filter(([, value]) => !isNested(value))
          .map(([name, value]) => {
            const [text, to] = [textOf(name, value), LINKS[name]?.(String(value))];
            return (
              <div key={name}>
                <dt>{humanize(name)}</dt>
                <dd>{to ? <Link to={to}>{text}</Link> : text}</dd>
              </div>
            );
          })}
      </dl>
      {nested.length > 0 && (
        <details>
          <summary>{humanize(nested.map(([name]) => name).join(', '))}</summary>
          <pre>{JSON.stringify(Object.fromEntries(nested), null, 2)}</pre>
        </details>
      )}
    </>
  );
}

function Entry({ entry: { type, at, actor, notificationId, details } }: { entry: EntryFragment }): JSX.Element {
  return (
    <li className={`tone-${TONES[type] ?? 'neutral'}`}>
      <div className="row">
        <strong>{humanize(type)}</strong>
        <small>
          <Time at={at} /> by {actor}
          {notificationId && (
            <>
              {' '}
              · <Link to={links.notification(notificationId)}>{notificationId}</Link>
            </>
          )}
        </small>
      </div>
      <Details details={details} />
      {notificationId && type === 'Sent' && (
        <div>
          <DialogButton small label="View the message">
            {(close) => (
              <Dialog wide title="The message as sent" onClose={close}>
                <SentMessageOf id={notificationId} />
              </Dialog>
            )}
          </DialogButton>
        </div>
      )}
    </li>
  );
}

export function Timeline({
  connection: { nodes, pageInfo },
  empty,
}: {
  connection: Connection<EntryFragment>;
  empty: JSX.Element;
}): JSX.Element {
  return (
    <>
      {nodes.length === 0 ? (
        empty
      ) : (
        <ol className="timeline">
          {nodes.map((entry, index) => (
            <Entry key={`${entry.at} ${index}`} entry={entry} />
          ))}
        </ol>
      )}
      <Pager page={pageInfo} />
    </>
  );
}
