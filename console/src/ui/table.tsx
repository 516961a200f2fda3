import type { ReactNode } from 'react';
import type { PageFragment } from '../generated/graphql';
import { useCursor } from '../lib/use-address';
import { Button } from './button';

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** A column of `actions` shows no header. */
  kind?: 'number' | 'actions';
}

interface TableProps<Row> {
  rows: readonly Row[];
  rowKey(row: Row, index: number): string | number;
  columns: (Column<Row> | false)[];
  empty?: JSX.Element;
  /** Fits a narrow screen as it is. Otherwise each row becomes a list there. */
  compact?: boolean;
}

export function Table<Row>({
  rows,
  rowKey,
  columns,
  empty,
  compact = columns.length <= 3,
}: TableProps<Row>): JSX.Element {
  if (rows.length === 0 && empty) return empty;
  const shown = columns.filter((column): column is Column<Row> => column !== false);
  return (
    <div className="table-scroll">
      <table className={compact ? undefined : 'stacks'}>
        <thead>
          <tr>
            {shown.map(({ header, kind }) => (
              <th key={header} scope="col" className={kind}>
                <span className={kind === 'actions' ? 'visually-hidden' : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
              {shown.map(({ header, cell, kind }) => (
                <td key={header} className={kind} data-label={header}>
                  <div>{cell(row) ?? <span className="muted">–</span>}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({ page: { hasNextPage, endCursor } }: { page: PageFragment }): JSX.Element | null {
  const { after, trail, go } = useCursor();
  if (!after && !hasNextPage) return null;
  return (
    <nav className="pager row end" aria-label="Pages">
      <Button small disabled={!after} onClick={() => go('', [])}>
        First
      </Button>
      <Button small disabled={trail.length === 0} onClick={() => go(trail[trail.length - 1], trail.slice(0, -1))}>
        Previous
      </Button>
      <Button
        small
        disabled={!hasNextPage || endCursor === after}
        onClick={() => go(endCursor ?? '', [...trail, after ?? ''])}
      >
        Next
      </Button>
    </nav>
  );
}

export interface Connection<Row> {
  nodes: Row[];
  pageInfo: PageFragment;
}

export function PagedTable<Row>({
  connection,
  ...table
}: Omit<TableProps<Row>, 'rows'> & { connection: Connection<Row> }): JSX.Element {
  return (
    <>
      <Table {...table} rows={connection.nodes} />
      <Pager page={connection.pageInfo} />
    </>
  );
}
