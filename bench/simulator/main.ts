/** The providers' process. It is driven over IPC by `./client.ts`. */
import { startFcm } from '../../test/simulators/fcm';
import { startSmtp } from '../../test/simulators/smtp';
import { Channel } from '../messages';
import { nowMs, poll } from '../timing';
import { listen } from './http';
import { check, expect, Message, record, runs } from './ledger';
import { SENDGRID, sendgrid } from './sendgrid';
import { TWILIO, twilio } from './twilio';

const STALL_MS = 90_000;
const ARRIVAL_TIMEOUT_MS = 30 * 60_000;

const fail = (error: unknown) => void process.send!({ fault: (error as Error).message });

const checked = (channel: Channel) => ({
  record: false,
  onAccepted(message: Message) {
    try {
      const { run, index } = check(channel, message);
      record(run, index);
    } catch (error) {
      fail(error);
    }
  },
});

const calls = {
  /** Gives the entries of a providers file. */
  async start(withFcmAndSmtp: boolean): Promise<Record<string, unknown>[]> {
    const entries = [
      { ...SENDGRID, baseUrl: await listen(sendgrid, fail) },
      { ...TWILIO, baseUrl: await listen(twilio, fail) },
    ];
    if (!withFcmAndSmtp) return entries;
    const fcm = await startFcm(checked('PUSH'));
    const smtp = await startSmtp(checked('EMAIL'));
    return [...entries, fcm.entry, smtp.entry];
  },
  expect,
  accept: (tag: string) => void (runs.get(tag)!.refusing = false),
  /** Waits until exactly the first `count` of a run have their message. */
  async arrival(tag: string, count: number) {
    const [run, askedMs] = [runs.get(tag)!, nowMs()];
    const isOver = async () => run.arrived >= count || nowMs() - Math.max(askedMs, run.lastAtMs) > STALL_MS;
    await poll(`the messages of ${tag}`, isOver, { timeoutMs: ARRIVAL_TIMEOUT_MS });
    if (run.arrived !== count || run.seen.subarray(0, count).includes(0)) {
      throw new Error(`${run.arrived} messages arrived, which are not the ${count} that were sent.`);
    }
    return { lastAtMs: run.lastAtMs, arrivalsMs: run.arrivalsMs };
  },
};

export type Calls = typeof calls;

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, name, args }: { id: number; name: keyof Calls; args: unknown[] }) => {
  try {
    process.send!({ id, result: await (calls[name] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    fail(error);
  }
});
