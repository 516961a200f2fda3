import { coalesce } from '../../platform/coalesce';
import { getOrCreate } from '../../platform/collections';
import { PROJECTED } from '../../projections/checkpoints';
import { Follower } from '../../projections/projection';
import { Service } from '../../projections/service';

/** For lost wake-ups, and for what changes with the time alone. */
const POLL_MS = 2000;

export interface FeedSource<State> {
  /** The read models whose progress may change a state. */
  followers: readonly Follower[];
  /** The least time between two reads. */
  everyMs: number;
  /** One read serves every key and every subscriber. */
  read(keys: string[]): Promise<Map<string, State>>;
  /** Differs when the state is worth sending again. */
  signature(state: State): string;
  isFinal?(state: State): boolean;
}

/**
 * Streams the state under a key: as it is now, then as it changes. A subscriber that is slow to ask gets only the latest.
 * `present` turns a state into what is sent, or into nothing. An unknown key gives no stream.
 */
export type Feed<State> = <Update>(
  key: string,
  present: (state: State) => Update | undefined,
) => Promise<AsyncIterableIterator<Update> | undefined>;

interface Reading<State> {
  state: State;
  signature: string;
}

interface Subscriber<State> {
  /** Undefined until its own first read, since one that began earlier may be out of date. */
  latest?: Reading<State>;
  wake?(): void;
}

export function createFeed<State>({ coordination, logger }: Service, source: FeedSource<State>): Feed<State> {
  const subscribers = new Map<string, Set<Subscriber<State>>>();
  let stopWatching: (() => void) | undefined;

  const read = coalesce(async (keys: string[]) => {
    const states = await source.read([...new Set(keys)]);
    const readings = new Map([...states].map(([key, state]) => [key, { state, signature: source.signature(state) }]));
    return keys.map((key) => readings.get(key));
  }, Infinity);

  async function refresh(key: string): Promise<void> {
    const reading = await read(key);
    for (const subscriber of subscribers.get(key) ?? []) {
      if (!reading || !subscriber.latest) continue;
      subscriber.latest = reading;
      subscriber.wake?.();
    }
  }

  function watch(): () => void {
    let [stale, resting] = [false, false];
    async function wake(): Promise<void> {
      stale = true;
      if (resting) return;
      [stale, resting] = [false, true];
      await Promise.all([...subscribers.keys()].map(refresh)).catch((err) =>
        logger.warn({ err }, 'Subscribers will get their update later'),
      );
      setTimeout(() => {
        resting = false;
        if (stale) void wake();
      }, source.everyMs).unref();
    }
    const polling = setInterval(wake, POLL_MS).unref();
    const stopListening = coordination.listen(PROJECTED, (payload) => {
      if (source.followers.some(({ name }) => payload.startsWith(`${name} `))) void wake();
    });
    return () => {
      clearInterval(polling);
      stopListening();
    };
  }

  function leave(key: string, subscriber: Subscriber<State>): void {
    const peers = subscribers.get(key);
    if (!peers?.delete(subscriber)) return;
    subscriber.latest = undefined;
    subscriber.wake?.();
    if (peers.size === 0) subscribers.delete(key);
    if (subscribers.size > 0) return;
    stopWatching?.();
    stopWatching = undefined;
  }

  return async <Update>(key: string, present: (state: State) => Update | undefined) => {
    const subscriber: Subscriber<State> = {};
    getOrCreate(subscribers, key, () => new Set()).add(subscriber);
    stopWatching ??= watch();
    try {
      subscriber.latest = await read(key);
    } finally {
      if (!subscriber.latest) leave(key, subscriber);
    }
    if (!subscriber.latest) return undefined;

    let seen: string | undefined;
    // Not a generator, whose `return` would wait for the next change before letting go.
    const stream: AsyncIterableIterator<Update> = {
      [Symbol.asyncIterator]: () => stream,
      async next() {
        while (subscriber.latest) {
          const { state, signature } = subscriber.latest;
          const value = signature === seen ? undefined : present(state);
          seen = signature;
          if (source.isFinal?.(state)) leave(key, subscriber);
          if (value !== undefined) return { done: false, value };
          if (subscriber.latest) await new Promise<void>((resolve) => (subscriber.wake = resolve));
        }
        return { done: true, value: undefined };
      },
      async return() {
        leave(key, subscriber);
        return { done: true, value: undefined };
      },
    };
    return stream;
  };
}
