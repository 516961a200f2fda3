import { stringify } from 'csv-stringify/sync';

export interface AuditEntry {
  at: string;
  type: string;
  actor: string;
  notificationId: string | null;
  details: Record<string, unknown>;
}

export interface AuditFormat {
  header: string;
  line(entry: AuditEntry): string;
}

/** Control characters drive a terminal, and direction overrides make a line read as something else. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** The escapes are JSON's, so JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function shown(value: unknown): string {
  return typeof value === 'string' && /^[^\s"=]+$/.test(value) ? value : JSON.stringify(value);
}

function timelineLine({ at, type, actor, notificationId, details }: AuditEntry): string {
  const facts = Object.entries({ notification: notificationId, ...details })
    .filter(([, value]) => value != null)
    .map(([name, value]) => `${name}=${shown(value)}`);
  return `${printable([at, type.padEnd(18), `by ${shown(actor)}`, ...facts].join('  '))}\n`;
}

/** A spreadsheet runs a cell that starts like a formula, even a quoted one, but takes a leading apostrophe as text. */
function csvLine(cells: string[]): string {
  const asText = cells.map((cell) => printable(cell).replace(/^(?=\s*[=+\-@])/, "'"));
  // Where the list separator is a semicolon, a cell would also start after each one.
  const whole = asText.map((cell) => cell.replace(/;(?=[\s"\\]*[=+\-@])/g, '\\u003b'));
  return stringify([whole], { quoted_string: true, record_delimiter: 'windows' });
}

export const AUDIT_FORMATS: Record<'timeline' | 'jsonl' | 'csv', AuditFormat> = {
  timeline: { header: '', line: timelineLine },
  jsonl: { header: '', line: (entry) => `${printable(JSON.stringify(entry))}\n` },
  csv: {
    // Without a byte-order mark Excel does not read UTF-8.
    header: `\ufeff${csvLine(['at', 'type', 'actor', 'notificationId', 'details'])}`,
    line: ({ at, type, actor, notificationId, details }) =>
      csvLine([at, type, actor, notificationId ?? '', JSON.stringify(details)]),
  },
};
