import { Logger } from '../logger';

type Listener = (payload: string) => void;

export interface Listeners {
  /** Returns a function that removes the listener. */
  add(topic: string, listener: Listener): () => void;
  /** One listener's failure reaches neither the caller nor the other listeners. */
  tell(topic: string, payload: string): void;
  has(topic: string): boolean;
  /** Those that have a listener. */
  topics(): string[];
}

export function createListeners(logger?: Logger): Listeners {
  const byTopic = new Map<string, Set<{ listener: Listener }>>();
  return {
    add(topic, listener) {
      const entry = { listener };
      const entries = byTopic.get(topic) ?? new Set();
      byTopic.set(topic, entries.add(entry));
      return () => {
        if (entries.delete(entry) && entries.size === 0) byTopic.delete(topic);
      };
    },
    tell(topic, payload) {
      for (const { listener } of [...(byTopic.get(topic) ?? [])]) {
        try {
          listener(payload);
        } catch (err) {
          logger?.error({ err, topic }, 'A listener failed');
        }
      }
    },
    has: (topic) => byTopic.has(topic),
    topics: () => [...byTopic.keys()],
  };
}
