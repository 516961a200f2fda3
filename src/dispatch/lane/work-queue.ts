import { getOrCreate } from '../../platform/collections';
import { Work } from './work';

/** First in, first out within a job, while jobs take turns with each other and with single sends. */
export class WorkQueue {
  length = 0;
  private readonly turns = new Map<string | undefined, Work[]>();

  push(work: Work): void {
    getOrCreate(this.turns, work.batch.queued.job?.id, () => []).push(work);
    this.length += 1;
  }

  take(count: number): Work[] {
    let taken: Work[] = [];
    for (const [job, works] of this.turns) {
      if (taken.length === count) break;
      taken = taken.concat(works.splice(0, count - taken.length));
      this.turns.delete(job);
      if (works.length > 0) this.turns.set(job, works);
    }
    this.length -= taken.length;
    return taken;
  }

  takeWhere(leaves: (work: Work) => boolean): Work[] {
    const taken: Work[] = [];
    for (const work of this.take(Infinity)) {
      if (leaves(work)) taken.push(work);
      else this.push(work);
    }
    return taken;
  }
}
