import { inspect } from 'node:util';
import { Refusal } from '../../domain/refusal';

const QUOTED_CHARACTERS = 60;

/** A value from the file, short and on one line, for a message. */
export function quote(value: unknown): string {
  const text = typeof value === 'string' ? value : inspect(value, { breakLength: Infinity });
  return JSON.stringify(text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text);
}

export function invalid(message: string): Refusal {
  return new Refusal('INVALID_INPUT', message);
}
