import { conclude } from '../../domain/batch/batch';
import { Footer, Happening, notificationId } from '../../domain/batch/events';
import { gate, isCapped, overCap } from '../../domain/gate';
import { Content } from '../../domain/message';
import { SECOND_MS } from '../../domain/vocabulary';
import { groupBy } from '../../platform/collections';
import { footerFor, renderFailureOf } from '../../projections/drafts';
import { Outlet } from '../outlet';
import { underLimits } from '../shared-limits';
import { Facts } from './facts';
import { route } from './routing';
import { commitAll, isCurrent, LaneContext, sealDetail, Work } from './work';

/** A message that may go out now. */
export interface Cleared {
  work: Work;
  facts: Facts;
  content: Content;
  footer?: Footer;
}

export interface Stopped {
  work: Work;
  facts: Facts;
  happening: Happening;
  detail?: string;
}

export interface Screened {
  cleared: Cleared[];
  stopped: Stopped[];
  /** For another provider, which must first have room for them. */
  rerouted: { work: Work; outlet: Outlet }[];
}

function render({ service, channel }: LaneContext, facts: Facts): Cleared | Stopped {
  const { work, draft, contact, category } = facts;
  if (draft.members?.length === 0) return { work, facts, happening: { type: 'Skipped', reason: 'EMPTY_DIGEST' } };
  const footer = footerFor(service.setup, channel, category);
  if (footer === null) return { work, facts, happening: { type: 'Failed', reason: 'UNSUBSCRIBE_NOT_CONFIGURED' } };
  try {
    return { work, facts, footer, content: draft.render(contact.user, footer).content };
  } catch (error) {
    const { reason, message } = renderFailureOf(error);
    return { work, facts, happening: { type: 'Failed', reason }, detail: message };
  }
}

async function withinJobRates({ service, priority, channel }: LaneContext, screened: Screened): Promise<void> {
  const rated = screened.cleared.filter(({ facts }) => facts.job?.plan.ratePerSecond !== undefined);
  for (const [job, own] of groupBy(rated, ({ facts }) => facts.job)) {
    const ratePerSecond = job?.plan.ratePerSecond ?? Infinity;
    const request = {
      bucket: `job:${job?.id}:${channel}`,
      ratePerSecond,
      burst: ratePerSecond,
      wanted: own.length,
      reserve: 0,
    };
    const { granted } = await underLimits(service, priority, (limits) => limits.takeTokens(request));
    const over = new Set(own.slice(granted));
    for (const { work, facts } of over)
      screened.stopped.push({ work, facts, happening: { type: 'Deferred', reason: 'JOB_RATE', dueAt: null } });
    screened.cleared = screened.cleared.filter((entry) => !over.has(entry));
  }
}

async function withinCaps({ service, priority, channel }: LaneContext, screened: Screened): Promise<void> {
  const capped = screened.cleared.filter(({ facts }) => isCapped(facts));
  if (capped.length === 0) return;
  const requests = capped.map(({ work: { batch, source, index }, facts: { category, contact } }) => ({
    counter: `${channel[0]}${category.id}\n${batch.queued.toHash ?? contact.user.id}`,
    member: notificationId(source.id, index),
    limit: category.capLimit ?? Infinity,
    windowMs: category.capWindowSeconds * SECOND_MS,
  }));
  const answers = await underLimits(service, priority, (limits) => limits.admit(requests));
  const over = new Set<Cleared>();
  answers.forEach((roomAt, index) => {
    if (roomAt === null) return;
    const { work, facts } = capped[index];
    over.add(capped[index]);
    screened.stopped.push({ work, facts, happening: overCap(facts, roomAt) });
  });
  if (over.size > 0) screened.cleared = screened.cleared.filter((entry) => !over.has(entry));
}

/** Decides for each message whether it goes out through `reserved` now. Counters come last: only what would go counts. */
export async function screen(
  lane: LaneContext,
  all: Facts[],
  holds: ReadonlySet<string>,
  reserved?: Outlet,
): Promise<Screened> {
  const screened: Screened = { cleared: [], stopped: [], rerouted: [] };
  const routing = { now: lane.service.clock.now(), holds, reserved, jitter: Math.random() };
  for (const facts of all) {
    const { work } = facts;
    const verdict = gate(facts) ?? route(lane, work, facts.targets, routing);
    if (!('type' in verdict) && verdict !== reserved) {
      screened.rerouted.push({ work, outlet: verdict });
      continue;
    }
    // What cannot be rendered fails now, with its reason, rather than spoil a digest later.
    const rendered = !('type' in verdict) || verdict.type === 'Digested' ? render(lane, facts) : undefined;
    if (rendered && 'happening' in rendered) screened.stopped.push(rendered);
    else if ('type' in verdict) screened.stopped.push({ work, facts, happening: verdict });
    else if (rendered) screened.cleared.push(rendered);
  }
  await withinJobRates(lane, screened);
  await withinCaps(lane, screened);
  return screened;
}

function changesNothing({ work: { item }, happening }: Stopped): boolean {
  return (
    happening.type === 'Deferred' &&
    item.outcome === 'DEFERRED' &&
    item.reason === happening.reason &&
    item.dueAt === happening.dueAt
  );
}

export async function recordStopped({ service }: LaneContext, stopped: Stopped[]): Promise<void> {
  const news = stopped.filter((entry) => !changesNothing(entry));
  const sealing = news.map(async (entry) => ({
    ...entry,
    detail: entry.detail && (await sealDetail(service, entry.work, entry.detail)),
  }));
  await commitAll(await Promise.all(sealing), ({ work, facts, happening, detail }) =>
    isCurrent(work)
      ? [conclude(work.item, { item: work.index, happening, own: { revision: facts.contact.revision, detail } })]
      : [],
  );
}
