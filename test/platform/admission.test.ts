import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createAdmission } from '../../src/platform/admission';

it('starts all work in order, only below capacity, however earlier work ends', async () => {
  const jobs = fc.array(fc.record({ size: fc.integer({ min: 1, max: 15 }), fails: fc.boolean() }), { maxLength: 30 });
  const property = fc.asyncProperty(fc.scheduler(), jobs, async (scheduler, given) => {
    const admit = createAdmission(10);
    const started: number[] = [];
    let [running, fullest] = [0, 0];
    const work = ({ size, fails }: typeof given[number], index: number) =>
      admit(size, async () => {
        started.push(index);
        fullest = Math.max(fullest, running);
        running += size;
        await scheduler.schedule(Promise.resolve());
        running -= size;
        if (fails) throw new Error('failed');
      });

    const results = await scheduler.waitFor(Promise.allSettled(given.map(work)));
    expect(started).toEqual([...given.keys()]);
    expect(fullest).toBeLessThan(10);
    expect(results.map(({ status }) => status === 'rejected')).toEqual(given.map(({ fails }) => fails));
  });
  await fc.assert(property, { seed: 1 });
});

it('runs as much at once as there is room for', async () => {
  const admit = createAdmission(10);
  let started = 0;
  const never = () => new Promise(() => (started += 1));
  for (const size of [4, 4, 4, 4]) void admit(size, never);
  await new Promise(setImmediate);
  expect(started).toBe(3);
});
