import { TextDecoder } from 'node:util';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import { invalid } from './problems';

/** About 200 rows, which take a few milliseconds to read. */
const SLICE_BYTES = 16 * 1024;

export interface Lines {
  /** The line number of `texts[0]`. */
  first: number;
  texts: string[];
  atEnd: boolean;
}

/** Small batches of whole lines. An overlong line is cut just past the limit, which bounds memory and still shows. */
export async function* readLines(body: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<Lines> {
  const decoder = new TextDecoder(encoding);
  let first = 1;
  let partial = '';
  let afterReturn = false;

  for await (const bytes of body) {
    for (let offset = 0; offset < bytes.length; offset += SLICE_BYTES) {
      const text = decoder.decode(bytes.subarray(offset, offset + SLICE_BYTES), { stream: true });
      if (text === '') continue;
      const texts = (afterReturn && text.startsWith('\n') ? text.slice(1) : text).split(/\r\n|\n|\r/);
      afterReturn = text.endsWith('\r');
      texts[0] = (partial + texts[0]).slice(0, LIMITS.importRecordCharacters + 1);
      partial = texts.pop() as string;
      if (texts.length > 0) yield { first, texts, atEnd: false };
      first += texts.length;
    }
  }
  yield { first, texts: [partial + decoder.decode()], atEnd: true };
}

/** Why the text of a row cannot be used, if it cannot. The decoder leaves U+FFFD where it could not read bytes. */
export function textProblem(text: string, encoding: string): Refusal | undefined {
  if (text.length > LIMITS.importRecordCharacters) {
    return new Refusal('LIMIT_EXCEEDED', `The row is longer than ${LIMITS.importRecordCharacters} characters.`);
  }
  if (!text.includes('\uFFFD') && !text.includes('\0')) return undefined;
  return invalid(
    `The row has bytes that are not ${encoding} text. Save the file as CSV or JSON Lines in UTF-8, ` +
      'or set encoding (--encoding), such as windows-1252 or utf-16le.',
  );
}
