import { LIMITS } from '../limits';
import { SourceError } from './failure';
import { Call, Helper, HELPERS } from './helpers';
import { compilePath, Expression, Scope } from './paths';
import { spend } from './run';
import { isBlank } from './values';

type Invocation = Pick<hbs.AST.MustacheStatement, 'path' | 'params' | 'hash'>;

const CHARACTERS_PER_STEP = 64;

export function compileExpression(node: hbs.AST.Expression, scope: Scope): Expression {
  if (node.type === 'SubExpression') return compileCall(node as hbs.AST.SubExpression, scope);
  if (node.type === 'PathExpression') {
    const path = node as hbs.AST.PathExpression;
    if (path.parts.length > LIMITS.templateDepth) throw new SourceError('A path has too many parts.');
    return compilePath(path, scope);
  }
  const { value } = node as { value?: unknown };
  if (typeof value === 'string' && value.length > LIMITS.textCharacters) {
    throw new SourceError(`Text in quotes is limited to ${LIMITS.textCharacters} characters.`);
  }
  return { evaluate: () => value, label: String(JSON.stringify(value)), secret: false, literal: { value } };
}

/** A bare name is always a variable, so `date` and `currency` can name variables as well as helpers. */
export function compileMustache(node: Invocation, scope: Scope): Expression {
  if (node.params.length > 0 || node.hash) return compileCall(node, scope);
  if (node.path.type !== 'PathExpression') throw new SourceError('Expected a variable or a helper.');
  return compileExpression(node.path, scope);
}

export function nameOf({ path }: Pick<Invocation, 'path'>): string {
  return String((path as hbs.AST.PathExpression).original);
}

function compileCall(node: Invocation, scope: Scope): Expression {
  const name = nameOf(node);
  const helper = HELPERS.get(name);
  if (!helper) throw new SourceError(`The helper ${name} is unknown. Use ${[...HELPERS.keys()].join(', ')}.`);

  const inputs = node.params.map((parameter) => compileExpression(parameter, scope));
  const call: Call = { labels: inputs.map((input) => input.label), options: readOptions(name, helper, node) };
  checkArguments(name, helper, inputs, call);

  const { kind, steps = 1 } = helper;
  const options = Object.entries(call.options).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const source = kind === 'format' ? inputs[0] : kind === 'fallback' ? inputs[inputs.length - 1] : undefined;
  return {
    label: `(${[name, ...call.labels, ...options].join(' ')})`,
    secret: inputs.some((input) => input.secret),
    recipientPath: source?.recipientPath ?? (name === 'lookup' ? inputs[1].recipientPath : undefined),
    evaluate(run) {
      const values = inputs.map((input) => input.evaluate(run));
      spend(run, values.reduce(addWeight, steps));
      if (kind === 'format' && isBlank(values[0])) return undefined;
      const result = helper.apply(values, call, run);
      spend(run, addWeight(0, result));
      return result;
    },
  };
}

/** A helper's work grows with what it is given. */
function addWeight(steps: number, value: unknown): number {
  if (typeof value === 'string') return steps + 1 + value.length / CHARACTERS_PER_STEP;
  return steps + 1 + (Array.isArray(value) ? value.length : 0);
}

function readOptions(name: string, helper: Helper, node: Invocation): Call['options'] {
  const options: Call['options'] = {};
  for (const { key, value } of node.hash?.pairs ?? []) {
    const rule = Object.entries(helper.options ?? {}).find(([option]) => option === key)?.[1];
    if (!rule) throw new SourceError(`${name} has no option ${key}. Write: ${name} ${helper.usage}`);
    const literal = value.type.endsWith('Literal') ? compileExpression(value, { blocks: [] }).literal : undefined;
    if (!rule.accepts(literal?.value)) throw new SourceError(`The option ${key} of ${name} must be ${rule.expected}.`);
    options[key] = literal?.value;
  }
  return options;
}

function checkArguments(name: string, helper: Helper, inputs: Expression[], call: Call): void {
  const [least, most] = helper.arguments;
  const written = inputs.map((input) => input.literal !== undefined);
  if (
    inputs.length < least ||
    inputs.length > most ||
    (helper.isComplete && !helper.isComplete(written, call.options))
  ) {
    throw new SourceError(`${name} has the wrong arguments. Write: ${name} ${helper.usage}`);
  }
  inputs.forEach(({ literal, label, secret }, position) => {
    const rule = helper.literals?.[position];
    if (literal && rule && !rule.accepts(literal.value)) {
      throw new SourceError(`Argument ${position + 1} of ${name} must be ${rule.expected}.`);
    }
    if (secret && helper.kind === 'compare') {
      throw new SourceError(`${label} is secret and cannot be compared: the masked copy would give it away.`);
    }
  });
}
