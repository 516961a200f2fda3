import { createHash } from 'node:crypto';

/** Each purpose has a sequence of its own, so that the timing of one cannot change the draws of another. */
export function seeded(seed: number, purpose: string) {
  let draws = 0;
  const next = () =>
    createHash('sha256')
      .update(`${seed} ${purpose} ${draws++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
  return {
    next,
    between: (least: number, most: number) => Math.round(least + next() * (most - least)),
    pick: <T>(choices: readonly T[]) => choices[Math.floor(next() * choices.length)],
  };
}
