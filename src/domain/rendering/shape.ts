import { NOTHING_SHARED, Pieces } from '../message';
import { checkSize, Part } from './run';

/** Shorter fixed text costs a recipient fewer bytes than the substitution that would skip it. */
const LEAST_SHARED_CHARACTERS = 24;

/** `Pieces` with the values left open. */
export interface Shape {
  shared: readonly string[];
  own: Part[][];
  fixedBytes: number;
}

export function toShape(parts: readonly Part[]): Shape {
  const shared: string[] = [];
  const own: Part[][] = [[]];
  let fixedBytes = 0;
  let fixed: string[] = [];

  function endStretch(): void {
    const stretch = fixed.join('');
    fixed = [];
    fixedBytes += Buffer.byteLength(stretch);
    if (stretch.length >= LEAST_SHARED_CHARACTERS) {
      shared.push(stretch);
      own.push([]);
    } else if (stretch) own[shared.length].push(stretch);
  }

  for (const part of parts) {
    if (typeof part === 'string') fixed.push(part);
    else {
      endStretch();
      own[shared.length].push(part);
    }
  }
  endStretch();
  return { shared: shared.length > 0 ? shared : NOTHING_SHARED, own, fixedBytes };
}

export function fill(shape: Shape, values: readonly string[], escape?: (text: string) => string): Pieces {
  let bytes = shape.fixedBytes;
  const own = shape.own.map((parts) => {
    let text = '';
    for (const part of parts) {
      if (typeof part === 'string') text += part;
      else {
        const value = escape ? escape(values[part]) : values[part];
        checkSize((bytes += Buffer.byteLength(value)));
        text += value;
      }
    }
    return text;
  });
  checkSize(bytes);
  return { shared: shape.shared, own };
}
