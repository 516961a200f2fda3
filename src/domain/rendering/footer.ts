import { Part, POSTAL_SLOT, UNSUBSCRIBE_SLOT } from './run';

/** The slots that have a value and that the message did not print. */
function unplaced(parts: readonly Part[], values: readonly string[]): number[] {
  return [UNSUBSCRIBE_SLOT, POSTAL_SLOT].filter((slot) => values[slot] !== '' && !parts.includes(slot));
}

export function withTextFooter(parts: Part[], values: readonly string[]): Part[] {
  const lines = unplaced(parts, values).flatMap((slot) => [slot === UNSUBSCRIBE_SLOT ? '\nUnsubscribe: ' : '\n', slot]);
  return lines.length === 0 ? parts : [...parts, '\n', ...lines];
}

const FOOTER_STYLE = 'margin:24px 0;font:12px/1.5 sans-serif;color:#666;text-align:center;white-space:pre-line';

export function withHtmlFooter(parts: Part[], values: readonly string[]): Part[] {
  const lines = unplaced(parts, values).flatMap((slot) =>
    slot === UNSUBSCRIBE_SLOT
      ? ['<div><a href="', slot, '" style="color:inherit">Unsubscribe</a></div>']
      : ['<div>', slot, '</div>'],
  );
  if (lines.length === 0) return parts;
  const footer = [`<div style="${FOOTER_STYLE}">`, ...lines, '</div>'];
  return (
    insertBefore(/<\/body\s*>/gi, footer, parts) ??
    insertBefore(/<\/html\s*>/gi, footer, parts) ?? [...parts, ...footer]
  );
}

function insertBefore(closingTag: RegExp, footer: Part[], parts: Part[]): Part[] | undefined {
  for (let index = parts.length - 1; index >= 0; index--) {
    const part = parts[index];
    if (typeof part !== 'string') continue;
    const at = [...part.matchAll(closingTag)].pop()?.index;
    if (at === undefined) continue;
    return [...parts.slice(0, index), part.slice(0, at), ...footer, part.slice(at), ...parts.slice(index + 1)];
  }
  return undefined;
}
