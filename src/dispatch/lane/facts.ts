import { categoryNamed } from '../../domain/category';
import { Circumstances } from '../../domain/gate';
import { laneHold } from '../../domain/operations';
import { isPresent } from '../../platform/collections';
import { poolOf } from '../../platform/platform';
import { Catalog } from '../../projections/catalog/snapshot';
import { Draft, draftOf } from '../../projections/drafts';
import { Contact, readContacts, stranger, Target } from '../../projections/recipients/contacts';
import { confirmReads } from '../../projections/service';
import { findSuppressions } from '../../projections/suppressions';
import { standingMembers } from '../digests';
import { LaneContext, Work } from './work';

export interface Facts extends Circumstances {
  work: Work;
  contact: Contact;
  draft: Draft;
  /** Those that are neither suppressed nor settled. */
  targets: Target[];
}

/** From 0 to 1, and always the same for an id. */
function spreadOf(id: string): number {
  let sum = 0;
  for (let index = 0; index < id.length; index += 1) sum = (sum * 31 + id.charCodeAt(index)) % 997;
  return sum / 997;
}

/** Reads everything that the gate needs, from the primary. `before` is a catalog read earlier. */
export async function readFacts(
  lane: LaneContext,
  works: Work[],
  before: Catalog,
): Promise<{ facts: Facts[]; catalog: Catalog }> {
  const { service, channel, bulk } = lane;
  const sql = poolOf(service, bulk);
  const sources = new Map(works.map(({ source, batch }) => [source, batch]));
  const givenAddresses = [...sources.values()].map(({ queued }) => queued.toHash).filter(isPresent);
  const [contacts, suppressed] = await Promise.all([
    readContacts(
      service,
      sql,
      channel,
      works.map(({ batch, index }) => batch.queued.recipients[index]),
    ),
    findSuppressions(service, givenAddresses, sql),
  ]);
  const catalog = await confirmReads(service, before, bulk);

  const preparing = [...sources].map(async ([source, batch]) => {
    const { job, category, digest } = batch.queued;
    // A digest's members can be cancelled until it leaves.
    const gathered = digest && (await standingMembers(service, catalog, digest.members, null));
    if (gathered || !source.draft) source.draft = await draftOf(service, catalog, batch, gathered?.members);
    const shared = {
      draft: source.draft,
      memberPaused: gathered?.paused ?? false,
      job: job && (await catalog.job(job.id)),
      category: categoryNamed(catalog.categories, category, 'category'),
      spread: spreadOf(source.id),
    };
    return [source, shared] as const;
  });
  const prepared = new Map(await Promise.all(preparing));
  const [now, lanePaused] = [service.clock.now(), catalog.holds.has(laneHold(lane))];

  const facts = works.flatMap((work): Facts[] => {
    const { batch, item, index, source } = work;
    const shared = prepared.get(source);
    if (!shared) return [];
    const { draft, job, category, spread, memberPaused } = shared;
    const { recipients, toHash } = batch.queued;
    const contact = contacts.get(recipients[index]) ?? stranger(recipients[index]);
    const all: Target[] =
      toHash === undefined || draft.to === undefined
        ? contact.targets
        : [
            contact.targets.find(({ hash }) => hash === toHash && channel === 'PUSH') ?? {
              address: draft.to,
              hash: toHash,
              suppressed: suppressed.has(toHash),
            },
          ];
    const open = item.settledDevices.length === 0 ? all : all.filter(({ hash }) => !item.settledDevices.includes(hash));
    const targets = open.filter((target) => !target.suppressed);
    return [
      {
        work,
        contact,
        draft,
        targets,
        now,
        batch,
        item,
        category,
        job,
        lanePaused,
        memberPaused,
        spread,
        consent: contact.consent,
        timeZone: contact.user.timeZone,
        fallbackTimeZone: service.setup.fallbackTimeZone,
        erasedAt: draft.erased ? Infinity : contact.erasedAt,
        addresses: { usable: targets.length, suppressed: open.length - targets.length },
      },
    ];
  });
  return { facts, catalog };
}
