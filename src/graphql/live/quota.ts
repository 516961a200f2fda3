import { Refusal } from '../../domain/refusal';

/** Takes one of an actor's places, and gives the function that returns it, which may be called more than once. */
export function createQuota(most: number, things: string): (actor: string) => () => void {
  const held = new Map<string, Set<unknown>>();
  return (actor) => {
    const places = held.get(actor) ?? new Set();
    if (places.size >= most) throw new Refusal('LIMIT_EXCEEDED', `A key may have ${most} ${things} at once.`);
    function release(): void {
      if (places.delete(release) && places.size === 0) held.delete(actor);
    }
    held.set(actor, places.add(release));
    return release;
  };
}
