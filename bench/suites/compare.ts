/** Tidings beside the baseline, one after the other. */
import { Campaign, runCampaign, withStorage } from '../campaigns';
import { Options, recipientsOf } from '../options';
import { ensureRecipients } from '../recipients';
import { describe, duration, measure, printTable, rateOf, Result, verdict, whole } from '../report';
import { runSends, warmUp, withCodes } from '../sends';
import { Kind, KINDS, System, withSystem } from '../system';

const RECIPIENTS = 100_000;
const RECIPIENTS_PER_SEND = 5;
const EMBEDDED_TARGET = 3;
const CODES_P99_TARGET = 4;

interface Workload {
  title: string;
  /** Times the baseline's rate. */
  target: number;
  /** Slow enough on the baseline for its cap to apply by default. */
  slow?: boolean;
  /** Only the campaigns have one, and only they run embedded. */
  embeddedTarget?: number;
  /** The baseline's workload to compare with, when it has no such operation. */
  against?: string;
  run(system: System, options: Options): Promise<Result>;
}

const campaign = (spec: Campaign) => (system: System) => withStorage(system, () => runCampaign(system, spec));
const sendsOf = (system: System, options: Options) =>
  Math.min(system.recipients, Math.ceil(recipientsOf(options, RECIPIENTS) / RECIPIENTS_PER_SEND));

/** Marketing allows five messages a day on each channel. These use three by SMS and two by email. */
export const COMPARED: Record<string, Workload> = {
  sms: { title: 'SMS campaign', target: 5, embeddedTarget: EMBEDDED_TARGET, run: campaign({ channel: 'SMS' }) },
  email: { title: 'Email campaign', target: 8, embeddedTarget: EMBEDDED_TARGET, run: campaign({ channel: 'EMAIL' }) },
  html: {
    title: '30 KB HTML campaign',
    target: 8,
    embeddedTarget: EMBEDDED_TARGET,
    slow: true,
    run: campaign({ channel: 'EMAIL', html: true }),
  },
  single: {
    title: 'sendNotification',
    target: 2,
    run: (system, options) => withStorage(system, () => runSends(system, sendsOf(system, options))),
  },
  batch: {
    title: 'sendNotifications',
    target: 5,
    against: 'single',
    run: (system, options) => runSends(system, sendsOf(system, options), options.perCall),
  },
  codes: {
    title: 'SMS campaign beside 50 codes/s',
    target: 3,
    slow: true,
    run: (system) => withCodes(system, () => runCampaign(system, { channel: 'SMS' })),
  },
  slow: {
    title: 'SMS campaign, 100 ms provider',
    target: 2,
    embeddedTarget: EMBEDDED_TARGET,
    slow: true,
    run: campaign({ channel: 'SMS', delayMs: 100 }),
  },
};

type Results = Record<string, Result | undefined>;

/** The baseline's campaigns go to everyone it has, so its capped workloads run before the rest are imported. */
function planOf(kind: Kind, names: string[], options: Options) {
  const all = recipientsOf(options, RECIPIENTS);
  if (kind !== 'baseline') {
    const wanted = names.filter((name) => kind === 'tidings' || COMPARED[name].embeddedTarget);
    return wanted.map((name) => ({ name, recipients: all }));
  }
  const capped = Math.min(all, options.baselineCap);
  return [...new Set(names.map((name) => COMPARED[name].against ?? name))]
    .map((name) => ({ name, recipients: options.capAll || COMPARED[name].slow ? capped : all }))
    .sort((one, other) => one.recipients - other.recipients);
}

function rowsOf(title: string, target: number, ours: Result, theirs?: Result) {
  const judge = (ratio: number | undefined, least: number) =>
    ratio === undefined ? ['', `${least}x`, ''] : [`${ratio.toFixed(2)}x`, `${least}x`, verdict(ratio >= least)];
  const label = theirs && theirs.count < ours.count ? ` (on ${whole(theirs.count)} only)` : '';
  const rates = [theirs ? `${whole(rateOf(theirs))}/s${label}` : '', `${whole(rateOf(ours))}/s`];
  const rows = [[title, whole(ours.count), ...rates, ...judge(theirs && rateOf(ours) / rateOf(theirs), target)]];
  if (ours.codes) {
    const both = [theirs, ours].map((one) =>
      one ? `${duration(one.codes!.p50Ms)}, ${duration(one.codes!.p99Ms)}` : '',
    );
    const ratio = theirs && theirs.codes!.p99Ms / ours.codes.p99Ms;
    rows.push(['  the codes: p50, p99', whole(ours.codes.count), ...both, ...judge(ratio, CODES_P99_TARGET)]);
  }
  return rows;
}

export async function compare(names: string[], options: Options) {
  const results: Record<Kind, Results> = { baseline: {}, tidings: {}, embedded: {} };
  for (const kind of KINDS.filter((kind) => options.only?.includes(kind) ?? true)) {
    const plan = planOf(kind, names, options);
    if (plan.length === 0) continue;
    await withSystem(kind, { concurrency: options.concurrency }, async (system) => {
      await ensureRecipients(system, plan[0].recipients);
      await warmUp(system);
      for (const { name, recipients } of plan) {
        await ensureRecipients(system, recipients);
        results[kind][name] = await measure(system, name, () => COMPARED[name].run(system, options), describe);
      }
    });
  }

  const rows = (['tidings', 'embedded'] as const).flatMap((kind) =>
    names.flatMap((name) => {
      const { title, target, embeddedTarget, against = name } = COMPARED[name];
      const [ours, theirs] = [results[kind][name], results.baseline[against]];
      if (!ours) return [];
      return kind === 'tidings'
        ? rowsOf(title, target, ours, theirs)
        : rowsOf(`Embedded: ${title}`, embeddedTarget!, ours, theirs);
    }),
  );
  if (rows.length > 0) printTable([['Workload', 'Messages', 'Baseline', 'Tidings', 'Ratio', 'Target', ''], ...rows]);
}
