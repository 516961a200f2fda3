import { z } from 'zod';
import { isStorable } from '../domain/checks';
import { LIMITS } from '../domain/limits';
import { Refusal } from '../domain/refusal';

export interface Paging {
  first: number;
  after?: string | null;
}

export interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const textCursor = z.string().refine(isStorable);
export const countCursor = z.number().int().min(0).max(Number.MAX_SAFE_INTEGER);

/** Checks the page size too. */
export function readCursor<Cursor>({ first, after }: Paging, schema: z.ZodType<Cursor>): Cursor | undefined {
  if (first < 0) throw new Refusal('INVALID_INPUT', 'first must not be negative.');
  if (first > LIMITS.pageItems) throw new Refusal('LIMIT_EXCEEDED', `first must be at most ${LIMITS.pageItems}.`);
  if (after == null) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(after, 'base64url').toString()));
  } catch {
    throw new Refusal('INVALID_CURSOR', 'after is not an endCursor of this list.');
  }
}

/** `rows` holds one more than `first` when there is a next page. */
export function connection<Row, Node>(
  rows: Row[],
  { first }: Paging,
  cursorOf: (row: Row) => unknown,
  nodeOf: (row: Row) => Node,
): Connection<Node> {
  const page = rows.slice(0, first);
  const endCursor =
    page.length > 0 ? Buffer.from(JSON.stringify(cursorOf(page[page.length - 1]))).toString('base64url') : null;
  return { nodes: page.map(nodeOf), pageInfo: { hasNextPage: rows.length > first, endCursor } };
}
