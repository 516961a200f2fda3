import { LIMITS } from '../limits';
import { handlebars } from './libraries';

export interface SourceProblem {
  line?: number;
  message: string;
}

/** The part of Handlebars' generated parser that its typings leave out. */
interface Grammar {
  terminals_: Record<string | number, string | undefined>;
  lexer: { EOF: number; setInput(source: string): void; lex(): string | number };
}

const OPENING = new Set(['OPEN_BLOCK', 'OPEN_INVERSE', 'OPEN_PARTIAL_BLOCK', 'OPEN_SEXPR']);
const CLOSING = new Set(['OPEN_ENDBLOCK', 'CLOSE_SEXPR']);

/** The parser takes time by the square of a run of blanks, and of the depth of nesting, so both are bounded first. */
export function parse(source: string): { tree?: hbs.AST.Program; problem?: SourceProblem } {
  if (source.match(/\s+/g)?.some((blanks) => blanks.length > LIMITS.templateBlankCharacters)) {
    return { problem: { message: `Has more than ${LIMITS.templateBlankCharacters} blank characters in a row.` } };
  }
  try {
    if (nestsTooDeeply(source)) {
      return { problem: { message: `Blocks, else-ifs and helpers nest more than ${LIMITS.templateDepth} deep.` } };
    }
    return { tree: handlebars().parse(source) };
  } catch (error) {
    const { message, lineNumber } = error as Error & { lineNumber?: number };
    const line = lineNumber ?? (Number(/ on line (\d+)/.exec(message)?.[1]) || undefined);
    return { problem: { line, message: `Does not compile: ${message.slice(0, LIMITS.textCharacters)}` } };
  }
}

function nestsTooDeeply(source: string): boolean {
  const grammar = (handlebars() as unknown as { Parser: Grammar }).Parser;
  const lexer: Grammar['lexer'] = Object.assign(Object.create(grammar.lexer), { yy: {} });
  lexer.setInput(source);
  const outerDepths: number[] = [];
  let depth = 0;
  while (depth <= LIMITS.templateDepth) {
    const token = lexer.lex();
    const name = grammar.terminals_[token] ?? String(token);
    if (token === lexer.EOF || name === 'EOF' || name === 'INVALID') return false;
    if (OPENING.has(name)) outerDepths.push(depth++);
    else if (name === 'OPEN_INVERSE_CHAIN') depth++;
    else if (CLOSING.has(name)) depth = outerDepths.pop() ?? 0;
  }
  return true;
}
