import { DocumentNode, FragmentDefinitionNode, Kind, SelectionSetNode } from 'graphql';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';

export type Fragments = ReadonlyMap<string, FragmentDefinitionNode>;

export function fragmentsOf({ definitions }: DocumentNode): Fragments {
  return new Map(
    definitions.flatMap((node) => (node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [])),
  );
}

function refuse(excess: string): never {
  throw new Refusal('LIMIT_EXCEEDED', `The query ${excess}.`);
}

/**
 * Bounds a document as it is with its fragments written out. It runs before validation, whose time grows with the square
 * of a field's repeats and of the fragments, and it stops at the first excess, so fragments that multiply cost nothing.
 */
export function checkShape(document: DocumentNode, fragments: Fragments): void {
  const repeats = new Map<string, number>();
  const reached = new Set<unknown>();
  const entered = new Set<string>();
  const named = new Set<string>();
  let selections = 0;
  let aliases = 0;

  function walk(set: SelectionSetNode, path: string, depth: number): void {
    for (const node of set.selections) {
      if ((selections += 1) > LIMITS.querySelections) refuse(`has more than ${LIMITS.querySelections} selections`);
      if (node.kind === Kind.INLINE_FRAGMENT) walk(node.selectionSet, path, depth);
      if (node.kind === Kind.FRAGMENT_SPREAD) spread(node.name.value, path, depth);
      if (node.kind !== Kind.FIELD) continue;
      if (depth > LIMITS.queryDepth) refuse(`is deeper than ${LIMITS.queryDepth} fields`);
      if (node.alias && (aliases += 1) > LIMITS.queryAliases) refuse(`has more than ${LIMITS.queryAliases} aliases`);
      const place = `${path}.${(node.alias ?? node.name).value}`;
      const times = (repeats.get(place) ?? 0) + 1;
      if (times > LIMITS.queryRepeats) refuse(`asks for one field more than ${LIMITS.queryRepeats} times`);
      repeats.set(place, times);
      if (node.selectionSet) walk(node.selectionSet, place, depth + 1);
    }
  }

  /** Validation reports a cycle or an unknown name. */
  function spread(name: string, path: string, depth: number): void {
    if (named.add(name).size > LIMITS.queryFragments) refuse(`uses more than ${LIMITS.queryFragments} fragments`);
    const fragment = fragments.get(name);
    if (!fragment || entered.has(name)) return;
    reached.add(fragment);
    entered.add(name);
    walk(fragment.selectionSet, path, depth);
    entered.delete(name);
  }

  // Unused fragments are validated too, so they count, once the operations have shown which they are.
  for (const kind of [Kind.OPERATION_DEFINITION, Kind.FRAGMENT_DEFINITION]) {
    document.definitions.forEach((node, index) => {
      if (node.kind === kind && 'selectionSet' in node && !reached.has(node)) walk(node.selectionSet, `${index}`, 1);
    });
  }
}
