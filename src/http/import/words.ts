/** `E-Mail Opt Out`, `emailOptOut` and `EMAIL_OPT_OUT` all give `email`, `opt`, `out`. */
export function wordsOf(text: string): string[] {
  return text
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/\be\W?mail/g, 'email')
    .split(/[^\p{L}\p{M}\p{N}]+/u)
    .filter(Boolean);
}

/** What is left of a name or keyword without its case, spaces and punctuation. */
export function squash(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '');
}

/** From `{ meaning: 'spelling spelling' }` to a look-up by spelling. */
export function spellings<T extends string>(table: Record<T, string>): ReadonlyMap<string, T> {
  const entries = Object.entries(table) as [T, string][];
  return new Map(entries.flatMap(([meaning, list]) => list.split(/\s+/).map((word) => [word, meaning] as const)));
}
