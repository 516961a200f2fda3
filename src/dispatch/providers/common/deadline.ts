import { performance } from 'node:perf_hooks';

/** The time that one send has. */
export class Deadline {
  private readonly at: number;

  constructor(private readonly timeoutMs: number) {
    this.at = performance.now() + timeoutMs;
  }

  leftMs(): number {
    return Math.ceil(this.at - performance.now());
  }

  /** A request written with under half the time left is better not written: it would be likely to end unknown. */
  isNear(): boolean {
    return this.leftMs() < this.timeoutMs / 2;
  }
}
