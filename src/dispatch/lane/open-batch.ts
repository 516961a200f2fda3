import { Batch, evolveBatch } from '../../domain/batch/batch';
import { BatchEvent, batchStream, Change, ItemEvent, notificationId, pack } from '../../domain/batch/events';
import { pause } from '../../platform/clock';
import { envelop, readStream } from '../../platform/journal';
import { Append, AppendResult, NO_STREAM } from '../../platform/log/event-log';
import { isUnavailable } from '../../platform/sql/errors';
import { Draft } from '../../projections/drafts';
import { Service } from '../../projections/service';

const ACTOR = 'system:dispatcher';
const RETRY_MS = 250;

interface Pending {
  decide(batch: Batch): Change[];
  resolve(changes: Change[]): void;
  reject(error: unknown): void;
}

/** A batch that this process is working on: folded once, then kept up to date. */
export class OpenBatch {
  /** Absent if retention has removed it. */
  state?: Batch;
  draft?: Draft;
  /** Items that some step of this process holds. */
  readonly held = new Set<number>();
  /** Queue messages that point at it. */
  users = 0;
  private revision = NO_STREAM;
  private pending: Pending[] = [];
  private writing = false;

  constructor(private readonly service: Service, readonly id: string, private readonly bulk: boolean) {}

  async refresh(): Promise<void> {
    const newer = await readStream<BatchEvent>(this.service.log, batchStream(this.id), {
      afterRevision: this.revision,
      bulk: this.bulk,
    });
    for (const { event, at, revision } of newer) {
      if (revision > this.revision) [this.state, this.revision] = [evolveBatch(this.state, event, at), revision];
    }
  }

  /**
   * Records what `decide` says, and gives that back once it is durable; after a lost race, `decide` runs again on the
   * newer state. Appends go out one at a time and waiting decisions share the next, so they must be about different items.
   */
  commit(decide: Pending['decide']): Promise<Change[]> {
    return new Promise((resolve, reject) => {
      this.pending.push({ decide, resolve, reject });
      if (!this.writing) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.writing = true;
    while (this.pending.length > 0) {
      const group = this.pending.splice(0);
      try {
        const decidedAt = this.revision;
        const decided = group.map(({ decide }) => (this.state ? decide(this.state) : []));
        if (await this.write(pack(decided.length === 1 ? decided[0] : decided.flat()))) {
          group.forEach(({ resolve }, index) => resolve(decided[index]));
        } else {
          await this.persist(() => this.refresh());
          // A conflict with nothing newer to read means that the stream is gone.
          if (this.revision === decidedAt) this.state = undefined;
          this.pending.unshift(...group);
        }
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.writing = false;
  }

  private async write(events: ItemEvent[]): Promise<boolean> {
    if (events.length === 0) return true;
    const [at, expectedRevision] = [this.service.clock.now(), this.revision];
    const append: Append = {
      stream: batchStream(this.id),
      expectedRevision,
      events: envelop(events, ACTOR, at),
      bulk: this.bulk,
    };
    const result = await this.persist<AppendResult>(() => this.service.log.append(append));
    if (result.conflict) return false;
    for (const event of events) this.report(event);
    // A refresh may have read these very events meanwhile.
    if (this.revision !== expectedRevision) return true;
    for (const event of events) evolveBatch(this.state, event, at);
    this.revision = result.revision;
    return true;
  }

  private report(event: ItemEvent): void {
    const { logger } = this.service;
    const level = event.type === 'Failed' || event.type === 'Expired' ? 'warn' : 'debug';
    if (!logger.isLevelEnabled(level)) return;
    const notifications = event.items.map((item) => notificationId(this.id, item));
    const { type, reason, provider } = event as Partial<Record<'type' | 'reason' | 'provider', string>>;
    logger[level]({ notifications, reason, provider }, `Notifications: ${type}`);
  }

  /** An outcome that is not recorded would have to be called unknown, so this outlasts an outage of the log. */
  private async persist<Result>(call: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await call();
      } catch (error) {
        if (!isUnavailable(error)) throw error;
        await pause(RETRY_MS);
      }
    }
  }
}
