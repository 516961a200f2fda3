import { createHash, randomBytes } from 'node:crypto';
import { Instant } from '../../domain/vocabulary';
import { CapRequest } from './coordination';

/**
 * A campaign makes a counter for each recipient, and a Map of objects would spend hundreds of bytes on each. So names
 * are hashed (64 bits for a counter, 48 for a member), and an admission is four numbers in one of many flat arrays.
 */
const SHARDS = 2 ** 16;
const [COUNTER, MEMBER, ADMITTED_AT, EXPIRES_AT, FIELDS] = [0, 1, 2, 3, 4];
const SHARDS_PER_SWEEP = SHARDS / 16;

export interface Counters {
  admit(request: CapRequest, now: Instant): Instant | null;
  /** Drops the expired admissions of the next sixteenth of the counters. */
  sweep(now: Instant): void;
  /** How many admissions are held. */
  size(): number;
}

export function createCounters(): Counters {
  const shards = new Map<number, number[]>();
  // Salted, so that nobody can choose names that share a counter or a shard.
  const salt = randomBytes(16).toString('hex');
  const hash = (name: string): Buffer =>
    createHash('sha256')
      .update(salt + name)
      .digest();
  let swept = 0;

  return {
    admit({ counter, member, limit, windowMs }, now) {
      const digest = hash(counter);
      const [shard, counterHash] = [digest.readUInt16LE(0), digest.readUIntLE(2, 6)];
      const memberHash = hash(member).readUIntLE(0, 6);
      const cells = shards.get(shard) ?? [];
      const times: Instant[] = [];
      let vacant: number | undefined;
      for (let at = 0; at < cells.length; at += FIELDS) {
        if (cells[at + COUNTER] !== counterHash) continue;
        if (cells[at + ADMITTED_AT] <= now - windowMs) vacant = at;
        else if (cells[at + MEMBER] === memberHash) return null;
        else times.push(cells[at + ADMITTED_AT]);
      }
      if (times.length >= limit) return (times.sort((a, b) => a - b)[times.length - limit] ?? now) + windowMs;

      const admission = [counterHash, memberHash, now, now + windowMs];
      // Unlike `push`, `concat` leaves no spare room in the array.
      if (vacant === undefined) shards.set(shard, cells.concat(admission));
      else cells.splice(vacant, FIELDS, ...admission);
      return null;
    },

    sweep(now) {
      for (let shard = swept; shard < swept + SHARDS_PER_SWEEP; shard++) {
        const cells = shards.get(shard);
        if (!cells) continue;
        const live = cells.filter((_, at) => cells[at - (at % FIELDS) + EXPIRES_AT] > now);
        if (live.length === 0) shards.delete(shard);
        else if (live.length < cells.length) shards.set(shard, live.slice());
      }
      swept = (swept + SHARDS_PER_SWEEP) % SHARDS;
    },

    size: () => [...shards.values()].reduce((sum, cells) => sum + cells.length / FIELDS, 0),
  };
}
