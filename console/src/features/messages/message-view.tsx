import { useMemo, useState } from 'react';
import type { RenderedFragment } from '../../generated/graphql';
import { formatCount, plural } from '../../lib/format';
import { Facts, Tabs } from '../../ui/layout';
import { Notice } from '../../ui/states';
import { offlineHtml } from './offline-html';

const PUSH_BYTES = 4096;

interface Props {
  content: RenderedFragment;
}

function EmailFrame({ source }: { source: string }): JSX.Element {
  const { html, remoteImages } = useMemo(() => offlineHtml(source), [source]);
  return (
    <>
      {/* A new frame each time, since changing a frame's content adds to the browser's history. */}
      <iframe key={html} className="email-frame" title="Email" sandbox="" srcDoc={html} />
      {remoteImages > 0 && (
        <small>{plural(remoteImages, 'remote image')} not shown: the console loads nothing from outside.</small>
      )}
    </>
  );
}

function Email({ content: { subject, senderName, replyTo, html, text } }: Props): JSX.Element {
  const [part, setPart] = useState('html');
  return (
    <>
      <Facts
        facts={[
          ['Subject', <strong>{subject}</strong>],
          ['From', senderName],
          ['Reply to', replyTo],
        ]}
      />
      {html && (
        <Tabs<string>
          label="Part"
          tabs={[
            ['html', 'HTML'],
            ['text', 'Plain text'],
          ]}
          value={part}
          onChange={setPart}
        />
      )}
      {html && part === 'html' ? <EmailFrame source={html} /> : <pre>{text}</pre>}
    </>
  );
}

function Sms({ content: { text, smsSegments, smsEncoding } }: Props): JSX.Element {
  return (
    <>
      <div className="handset">
        <p className="bubble" dir="auto">
          {text}
        </p>
      </div>
      <small>
        {plural(smsSegments ?? 0, 'segment')} · {plural([...text].length, 'character')} · {smsEncoding}
      </small>
    </>
  );
}

function Push({ content: { subject, text, link, data, pushBytes } }: Props): JSX.Element {
  const size = `${formatCount(pushBytes ?? 0)} of ${formatCount(PUSH_BYTES)} bytes`;
  return (
    <>
      <div className="handset">
        <p className="bubble push" dir="auto">
          <strong>{subject}</strong>
          {text}
        </p>
      </div>
      <Facts
        facts={[
          ['Opens', link],
          ['Data', data != null && <code>{JSON.stringify(data)}</code>],
        ]}
      />
      {(pushBytes ?? 0) > PUSH_BYTES ? <Notice tone="warn">Too large to send: {size}.</Notice> : <small>{size}</small>}
    </>
  );
}

/** A rendered message, as its channel would show it. */
export function MessageView({ content }: Props): JSX.Element {
  const View = content.smsSegments != null ? Sms : content.pushBytes != null ? Push : Email;
  return (
    <div className="stack">
      <View content={content} />
    </div>
  );
}
