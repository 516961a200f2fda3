import { Lexer, Source, TokenKind } from 'graphql';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';

function tooDeep(subject: string): Refusal {
  return new Refusal('LIMIT_EXCEEDED', `${subject} is nested deeper than ${LIMITS.requestNesting} levels.`);
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Runs before `JSON.parse`, which would turn a few megabytes of brackets into hundreds of megabytes of objects. */
export function checkJsonSize(json: Buffer): void {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < json.length; at += 1) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at += 1; at < json.length && json[at] !== QUOTE; at += 1) if (json[at] === BACKSLASH) at += 1;
    } else if (byte === COMMA) {
      values += 1;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth -= 1;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values += 1;
      if ((depth += 1) > LIMITS.requestNesting) throw tooDeep("The request's JSON");
    }
  }
  if (values > LIMITS.requestValues)
    throw new Refusal('LIMIT_EXCEEDED', `The request's JSON holds more than ${LIMITS.requestValues} values.`);
}

/** Runs before the parser, which recurses at each bracket. */
export function checkQuerySize(query: string): void {
  if (Buffer.byteLength(query) > LIMITS.queryBytes) {
    const message = `The query is larger than ${LIMITS.queryBytes} bytes. Pass long values as variables.`;
    throw new Refusal('LIMIT_EXCEEDED', message);
  }
  const lexer = new Lexer(new Source(query));
  let depth = 0;
  for (let { kind } = lexer.advance(); kind !== TokenKind.EOF; { kind } = lexer.advance()) {
    if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) depth += 1;
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth -= 1;
    if (depth > LIMITS.requestNesting) throw tooDeep('The query');
  }
}
