import { compileExpression, compileMustache, nameOf } from './expressions';
import { SourceError } from './failure';
import { advance, DOCUMENT_START, hazardAt, startsLink } from './markup';
import { parse, SourceProblem } from './parse';
import { Expression, Scope } from './paths';

export interface PrintStep {
  kind: 'print';
  value: Expression;
  startsLink: boolean;
  inComment: boolean;
  /** Prints what the last one did, as in a link that shows its own address. */
  repeats: boolean;
}

export interface BlockStep {
  kind: 'if' | 'each' | 'with';
  value: Expression;
  includeZero: boolean;
  body: Step[];
  otherwise: Step[];
  /** The index of its frame. */
  level: number;
}

export type Step = { kind: 'text'; text: string; bytes: number } | PrintStep | BlockStep;

export interface SourceOptions {
  declared?: Scope['declared'];
  isHtml?: boolean;
  isLayout?: boolean;
}

export interface Program {
  steps: Step[];
  /** In a layout, how many steps come before `{{content}}`. */
  contentAt: number;
  problems: SourceProblem[];
}

const MOST_PROBLEMS = 50;

/** Turns Handlebars source into steps that `evaluate` runs. No JavaScript is generated. */
export function compile(source: string, { declared, isHtml, isLayout }: SourceOptions): Program {
  const problems: SourceProblem[] = [];
  const contentPlaces: number[] = [];
  let position = DOCUMENT_START;

  function compileSteps(program: hbs.AST.Program | undefined, scope: Scope, depth: number): Step[] {
    const steps: Step[] = [];
    let lastPrinted: string | undefined;
    for (const node of program?.body ?? []) {
      if (problems.length >= MOST_PROBLEMS) break;
      try {
        if (node.type === 'ContentStatement') {
          const text = (node as hbs.AST.ContentStatement).value;
          if (isHtml) position = advance(position, text);
          if (text) steps.push({ kind: 'text', text, bytes: Buffer.byteLength(text) });
        } else if (node.type === 'MustacheStatement') {
          const mustache = node as hbs.AST.MustacheStatement;
          if (isLayout && nameOf(mustache) === 'content' && mustache.params.length === 0) {
            contentPlaces.push(steps.length);
            if (depth > 0 || position.place !== 'text' || position.inComment) {
              throw new SourceError('{{content}} must stand outside blocks, tags and comments.');
            }
            lastPrinted = undefined;
          } else {
            const step = compilePrint(mustache, scope, lastPrinted);
            lastPrinted = step.value.label;
            steps.push(step);
          }
        } else if (node.type === 'BlockStatement') {
          lastPrinted = undefined;
          steps.push(compileBlock(node as hbs.AST.BlockStatement, scope, depth + 1));
        } else if (node.type.startsWith('Partial')) {
          throw new SourceError('Partials are not supported. Use a layout.');
        } else if (node.type !== 'CommentStatement') {
          throw new SourceError('Decorators are not supported.');
        }
      } catch (error) {
        if (!(error instanceof SourceError)) throw error;
        problems.push({ line: node.loc?.start.line, message: error.message });
      }
    }
    return steps;
  }

  function compilePrint(node: hbs.AST.MustacheStatement, scope: Scope, lastPrinted?: string): PrintStep {
    const value = compileMustache(node, scope);
    if (isHtml && !node.escaped) {
      throw new SourceError(
        `${value.label} would go into HTML unescaped. Use two braces, with the markup around them.`,
      );
    }
    const hazard = hazardAt(position);
    if (hazard) throw new SourceError(`${value.label} cannot be printed ${hazard}, where it would not stay text.`);
    const { inComment } = position;
    return { kind: 'print', value, startsLink: startsLink(position), inComment, repeats: value.label === lastPrinted };
  }

  function compileBlock(node: hbs.AST.BlockStatement, scope: Scope, depth: number): BlockStep {
    const { name, parameters, includeZero } = readBlock(node);
    const value = compileExpression(node.params[0], scope);
    const kind = name === 'unless' ? 'if' : name;
    const block = { source: value, isLoop: kind === 'each', parameters };
    const inner = kind === 'if' ? scope : { ...scope, blocks: [...scope.blocks, block] };

    const before = position;
    const first = compileSteps(node.program, inner, depth);
    const afterFirst = position;
    position = before;
    const second = compileSteps(node.inverse, scope, depth);
    if (afterFirst.place !== position.place) {
      throw new SourceError(`#${name} opens or closes a tag or a quote on only one of its branches.`);
    }
    position = { ...position, atValueStart: position.atValueStart || afterFirst.atValueStart };

    const [body, otherwise] = name === 'unless' ? [second, first] : [first, second];
    return { kind, value, includeZero, body, otherwise, level: scope.blocks.length };
  }

  const { tree, problem } = parse(source);
  if (problem) problems.push(problem);
  const steps = compileSteps(tree, { declared, blocks: [] }, 0);
  if (isLayout && problems.length === 0 && contentPlaces.length !== 1) {
    problems.push({ message: 'A layout must place {{content}} exactly once.' });
  }
  return { steps, contentAt: contentPlaces[0] ?? 0, problems };
}

function readBlock(node: hbs.AST.BlockStatement): {
  name: BlockStep['kind'] | 'unless';
  parameters: string[];
  includeZero: boolean;
} {
  const name = nameOf(node);
  if (name !== 'if' && name !== 'unless' && name !== 'each' && name !== 'with') {
    throw new SourceError(`The block helper #${name} is unknown. Use #if, #unless, #each or #with.`);
  }
  if (node.params.length !== 1) throw new SourceError(`#${name} takes exactly one argument.`);
  const mostParameters = { if: 0, unless: 0, with: 1, each: 2 }[name];
  const parameters = node.program?.blockParams ?? [];
  if (parameters.length > mostParameters || node.inverse?.blockParams?.length) {
    throw new SourceError(`#${name} has too many block parameters.`);
  }
  let includeZero = false;
  for (const { key, value } of node.hash?.pairs ?? []) {
    if (mostParameters > 0 || key !== 'includeZero' || value.type !== 'BooleanLiteral') {
      throw new SourceError(`#${name} cannot take this option: ${key}.`);
    }
    includeZero = (value as hbs.AST.BooleanLiteral).value;
  }
  return { name, parameters, includeZero };
}
