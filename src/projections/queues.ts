import { z } from 'zod';
import { MAX_BATCH_SIZE } from '../domain/batch/events';
import { CHANNELS, Lane, laneName } from '../domain/vocabulary';
import { Broker, UnreadableMessage } from '../platform/broker/broker';
import { chunks, groupBy } from '../platform/collections';

/** Each lane's queue has the lane's name. */
export const JOB_QUEUE = 'jobs';

/** `recheck` asks for a new decision on messages that wait out quiet hours, since their recipient changed something. */
export const laneMessage = z.object({ batches: z.string().array(), recheck: z.boolean().optional() });
export const jobMessage = z.object({ jobId: z.string(), channel: z.enum(CHANNELS) });

export function readMessage<Message>(schema: z.ZodType<Message>, message: unknown): Message {
  const parsed = schema.safeParse(message);
  if (!parsed.success) throw new UnreadableMessage(parsed.error.message);
  return parsed.data;
}

export interface BatchPointer extends Lane {
  id: string;
  size: number;
}

/** Packs small batches together, so that one queue message stands for a few hundred notifications at most. */
export async function queueBatches(broker: Broker, batches: readonly BatchPointer[], recheck?: true): Promise<void> {
  const publishing = [...groupBy(batches, laneName)].flatMap(([queue, inLane]) => {
    const singles = inLane.filter(({ size }) => size === 1);
    const packs = [
      ...chunks(singles, MAX_BATCH_SIZE / 2),
      ...chunks(
        inLane.filter(({ size }) => size > 1),
        1,
      ),
    ];
    return packs.map((packed) => broker.publish(queue, { batches: packed.map(({ id }) => id), recheck }));
  });
  await Promise.all(publishing);
}
