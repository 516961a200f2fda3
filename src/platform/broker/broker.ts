export interface Consumption {
  /** How many messages may be in `handle` at once. */
  prefetch: number;
  /**
   * Resolving acknowledges the message. Rejecting returns it to the queue after a short pause, except that a message
   * that is not JSON, or whose handler rejects with `UnreadableMessage`, goes to the dead-letter queue.
   */
  handle(message: unknown): Promise<void>;
}

export class UnreadableMessage extends Error {}

export interface Consumer {
  /** Takes no more messages, and resolves once running handlers have finished. */
  stop(): Promise<void>;
}

/** Where unreadable messages go. Only `depth` may be asked of it. */
export const UNREADABLE_QUEUE = 'unreadable';

/** Queues are made on first use, and again if the broker loses them. They only point at work: the log holds it. */
export interface Broker {
  /** Resolves once the broker has the message, and rejects within about ten seconds otherwise. */
  publish(queue: string, message: object): Promise<void>;
  /** Goes on through outages of the broker, even one at the start. */
  consume(queue: string, consumption: Consumption): Consumer;
  /** Messages that no consumer has taken yet. */
  depth(queue: string): Promise<number>;
  ping(): Promise<void>;
  close(): Promise<void>;
}
