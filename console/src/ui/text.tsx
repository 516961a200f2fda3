import { formatTime, humanize } from '../lib/format';
import { REASONS } from '../lib/vocabulary';

export function Time({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      {formatTime(at)}
    </time>
  );
}

export function Reason({ code, explained }: { code: string; explained?: boolean }): JSX.Element {
  return (
    <span title={code}>
      {humanize(code)}
      {explained && <small>{REASONS[code]}</small>}
    </span>
  );
}
