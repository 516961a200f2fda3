import { SourceError } from './failure';
import { Run, TemplateUser } from './run';
import { property } from './values';

export interface Expression {
  evaluate(run: Run): unknown;
  /** As the template spells it. */
  label: string;
  /** Whether it derives from a secret variable. */
  secret: boolean;
  /** Set when it derives from the recipient: the path to name if there is nothing to print. */
  recipientPath?: string;
  /** Set when the value is written out in the template. */
  literal?: { value: unknown };
}

/** An open `each` or `with`. */
export interface Block {
  source: Expression;
  isLoop: boolean;
  parameters: string[];
}

export interface Scope {
  /** Whether each declared variable is secret. Absent for a layout on its own, which may use any. */
  declared?: ReadonlyMap<string, boolean>;
  /** Outermost first, like a run's frames. */
  blocks: Block[];
}

const PROFILE_FIELDS = ['id', 'name', 'email', 'phone', 'locale', 'timeZone', 'attributes'] as const;
/** `./name` and `this.name` are never block parameters. */
const EXPLICIT_SCOPE = /^(\.|this\b)/;
const LOOP_FIELDS = ['index', 'key', 'first', 'last'] as const;

export function compilePath(path: hbs.AST.PathExpression, scope: Scope): Expression {
  const { parts, depth, original: label } = path;
  if (path.data) return parts[0] === 'root' && !depth ? fromRoot(parts.slice(1), label, scope) : fromLoop(path, scope);

  if (!depth && !EXPLICIT_SCOPE.test(label)) {
    for (let level = scope.blocks.length - 1; level >= 0; level--) {
      const position = scope.blocks[level].parameters.indexOf(parts[0]);
      if (position >= 0) return fromBlock(level, position ? 'key' : 'value', parts.slice(1), label, scope);
    }
  }

  const level = scope.blocks.length - 1 - depth;
  if (level < -1) throw new SourceError(`${label} goes up further than there are each or with blocks.`);
  if (level === -1) return fromRoot(parts, label, scope);
  const expression = fromBlock(level, 'value', parts, label, scope);
  // Inside a block this is the item's `user`. An author who forgot `@root.` must not send "Hello ,".
  return parts[0] === 'user' ? { ...expression, recipientPath: label } : expression;
}

function descend(start: Expression['evaluate'], keys: string[]): Expression['evaluate'] {
  if (keys.length === 0) return start;
  return (run) => {
    let value = start(run);
    for (const key of keys) value = property(value, key);
    return value;
  };
}

function fromBlock(level: number, field: 'key' | 'value', keys: string[], label: string, scope: Scope): Expression {
  const { secret, recipientPath } = scope.blocks[level].source;
  return {
    evaluate: descend((run) => run.frames[level][field], keys),
    label,
    secret,
    recipientPath: recipientPath && `${label} in ${recipientPath}`,
  };
}

function fromLoop({ parts, depth, original: label }: hbs.AST.PathExpression, { blocks }: Scope): Expression {
  const field = LOOP_FIELDS.find((name) => name === parts.join('.'));
  if (!field) throw new SourceError(`${label} is unknown. Use @root, @index, @key, @first or @last.`);
  const loop = blocks.filter((block) => block.isLoop).reverse()[depth];
  if (!loop) throw new SourceError(`${label} is not inside an each block.`);
  const level = blocks.indexOf(loop);
  return { evaluate: (run) => run.frames[level][field], label, secret: field === 'key' && loop.source.secret };
}

function fromRoot(parts: string[], label: string, { declared }: Scope): Expression {
  const [name, ...keys] = parts;
  // All variables as one value would carry secrets past the mask and names past the check.
  if (name === undefined) throw new SourceError(`${label} stands for all variables here. Name one of them.`);
  if (name === 'user') return { evaluate: fromUser(keys), label, secret: false, recipientPath: label };
  if (name === 'unsubscribeUrl' || name === 'postalAddress') {
    const field = name === 'unsubscribeUrl' ? 'url' : name;
    return { evaluate: descend((run) => run.request.unsubscribe?.[field], keys), label, secret: false };
  }
  if (declared && !declared.has(name)) throw new SourceError(`The variable ${name} is not declared.`);
  return { evaluate: descend((run) => run.request.variables, parts), label, secret: declared?.get(name) ?? false };
}

function fromUser(keys: string[]): Expression['evaluate'] {
  if (keys.length === 0) return (run) => (run.wholeUser ??= wholeUser(run.request.user));
  const field = PROFILE_FIELDS.find((name) => name === keys[0]);
  if (field) return descend((run) => run.request.user[field], keys.slice(1));
  return descend((run) => run.request.user.attributes, keys);
}

function wholeUser(user: TemplateUser): object {
  return { ...user.attributes, ...Object.fromEntries(PROFILE_FIELDS.map((field) => [field, user[field]])) };
}
