import type { ColumnsLine, DoneLine, ImportLine, RejectedLine } from '../../../../src/http/import/protocol';

export interface Report {
  columns: ColumnsLine['columns'];
  rejected: RejectedLine[];
  /** Absent when the import stopped early, for the reason in `failure`. */
  done?: DoneLine;
  failure?: string;
}

const CUT_SHORT = 'The connection ended before the import did. It is safe to run it again.';

function reportOf(answer: string): Report {
  // Whatever follows the last line break is a line that was cut off.
  const lines = answer
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as ImportLine);
  const ofType = <Type extends ImportLine['type']>(type: Type): Extract<ImportLine, { type: Type }>[] =>
    lines.filter((line): line is Extract<ImportLine, { type: Type }> => line.type === type);
  const [done] = ofType('done');
  return {
    columns: ofType('columns')[0]?.columns ?? [],
    rejected: ofType('rejected'),
    done,
    failure: done ? undefined : ofType('error')[0]?.message ?? CUT_SHORT,
  };
}

/** Not `fetch`, which says nothing of an upload's progress. The server reads as fast as it stores, so that is the import's too. */
export function upload(
  file: File,
  options: URLSearchParams,
  key: string,
  onProgress: (share: number) => void,
): Promise<Report> {
  const request = new XMLHttpRequest();
  request.open('POST', `/import?${options}`);
  request.setRequestHeader('authorization', `Bearer ${key}`);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  return new Promise<void>((resolve) => {
    request.onloadend = () => resolve();
    request.send(file);
  }).then(() => {
    if (request.status === 0)
      throw new Error(`${CUT_SHORT} If the file has changed since you chose it, choose it again.`);
    if (request.getResponseHeader('content-type')?.includes('ndjson')) return reportOf(request.responseText);
    throw new Error(`The server answered with status ${request.status}: ${request.responseText.slice(0, 300)}`);
  });
}
