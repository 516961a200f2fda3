import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import { CONSENT_KINDS } from './consent';
import { Context, Field, fieldName, guessField, otherField, parseField, plainKindOf } from './fields';
import { invalid, quote } from './problems';
import { squash } from './words';

export interface Column {
  header: string;
  field: Field;
}

const REPEATABLE: readonly string[] = [...CONSENT_KINDS, 'optOuts', 'ignore'];
const LISTED_HEADERS = 20;

function isSameHeader(one: string, other: string): boolean {
  return one === other || (squash(one) !== '' && squash(one) === squash(other));
}

/** The field that a mapping gives this header. The last mapping wins. */
export function mappingOf(header: string, { options }: Context): string | undefined {
  const matches = options.map.filter((mapping) => isSameHeader(mapping.header, header));
  const exact = matches.filter((mapping) => mapping.header === header);
  return (exact.pop() ?? matches.pop())?.field;
}

/** Of several columns for one field, a mapped one wins, then one with the field's own name. */
function rankOf({ header, field }: Column, context: Context): number {
  if (mappingOf(header, context)) return 2;
  return squash(header) === squash(field.kind) ? 1 : 0;
}

function slotOf(field: Field): string {
  return field.kind === 'attribute' ? `attributes.${field.name}` : field.kind;
}

/** Gives each header its field, or refuses headers that leave it open. The order of the columns plays no part. */
export function resolveColumns(headers: string[], context: Context): Column[] {
  if (headers.length > LIMITS.importColumns) {
    throw new Refusal('LIMIT_EXCEEDED', `There are more than ${LIMITS.importColumns} columns.`);
  }
  const columns = headers.map((text): Column => {
    const header = text.trim();
    if (header.length > LIMITS.textCharacters) {
      throw new Refusal('LIMIT_EXCEEDED', `The header ${quote(header)} is over ${LIMITS.textCharacters} characters.`);
    }
    const mapped = mappingOf(header, context);
    const field = mapped ? parseField(mapped, header, context) : guessField(header, context);
    if (field.kind === 'id' && ['email', 'phone'].includes(plainKindOf(header, context) ?? '')) {
      throw invalid(
        `The column ${quote(header)} cannot be the id. Ids are stored unencrypted and outlive erasure, ` +
          'so they must not be addresses. Use the id that your own system has for each person.',
      );
    }
    return { header, field };
  });

  const single = columns.filter(({ field }) => !REPEATABLE.includes(field.kind));
  const taken = new Map<string, Column>();
  const ranks = new Map(single.map((column) => [column, rankOf(column, context)]));
  for (const column of single.sort((one, other) => Number(ranks.get(other)) - Number(ranks.get(one)))) {
    const winner = taken.get(slotOf(column.field));
    if (winner && ranks.get(winner) !== ranks.get(column)) column.field = otherField(column.header, context);
    if (column.field.kind === 'ignore') continue;
    const rival = taken.get(slotOf(column.field));
    if (rival) {
      throw invalid(
        `The columns ${quote(rival.header)} and ${quote(column.header)} both stand for ${fieldName(column.field)}. ` +
          'Rename one, or map (--map) it to attributes.NAME or ignore.',
      );
    }
    taken.set(slotOf(column.field), column);
  }
  return columns;
}

/** Whether a row can do without other fields: an id, or in a list of suppressions an address. */
export function isKey(kind: string | undefined, { options }: Context): boolean {
  return options.suppressions ? kind === 'email' || kind === 'phone' || kind === 'address' : kind === 'id';
}

function listHeaders(columns: Column[]): string {
  const headers = columns.slice(0, LISTED_HEADERS).map(({ header }) => quote(header));
  return `The columns are ${headers.join(', ')}${columns.length > LISTED_HEADERS ? ' and more' : ''}.`;
}

export function requireKeyColumn(columns: Column[], context: Context): void {
  if (columns.some(({ field }) => isKey(field.kind, context))) return;
  throw invalid(
    context.options.suppressions
      ? `No column holds the address. Map one, as in --map "COLUMN=address". ${listHeaders(columns)}`
      : 'No column holds the recipient id. Map the one with your own id for each person (not an email address or ' +
          'phone number), as in --map "COLUMN=id". For a list of addresses to block, set suppressions ' +
          `(--suppressions). ${listHeaders(columns)}`,
  );
}

/** A misspelt mapping could leave a column of opt-outs unread. */
export function requireMappedColumns(columns: Column[], { options }: Context): void {
  const lost = options.map.find((mapping) => !columns.some(({ header }) => isSameHeader(mapping.header, header)));
  if (lost) throw invalid(`There is no column ${quote(lost.header)} to map. ${listHeaders(columns)}`);
}

/** The cells of one row with the columns they are in, or why they could not be read. */
export type SourceRow = { line: number; columns: Column[]; cells: unknown[] } | { line: number; problem: Refusal };

export interface Source {
  columns: Column[];
  /** Batches that each take little time to make. */
  rows: AsyncIterable<SourceRow[]>;
}
