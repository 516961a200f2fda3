import { RefusalCode } from '../../domain/refusal';

export interface ColumnsLine {
  type: 'columns';
  columns: { header: string; field: string }[];
}

export interface ProgressLine {
  type: 'progress';
  rows: number;
  bytes: number;
}

export interface RejectedLine {
  type: 'rejected';
  /** The line of the file on which the row starts, from 1. */
  line: number;
  code: string;
  message: string;
}

export interface DoneLine {
  type: 'done';
  rows: number;
  /** Profiles accepted, changed or not. */
  imported: number;
  rejected: number;
  /** Rejected rows that got no line of their own because the list was full. */
  unlisted: number;
  /** Addresses, of which a row may have two. */
  suppressed: number;
  dryRun: boolean;
}

export interface ErrorLine {
  type: 'error';
  code: RefusalCode | 'INTERNAL';
  message: string;
}

/** One line of the answer to `POST /import`. The last is `done` or `error`. */
export type ImportLine = ColumnsLine | ProgressLine | RejectedLine | DoneLine | ErrorLine;
