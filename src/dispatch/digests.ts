import { changeBatch } from '../commands/cancel';
import { begin } from '../commands/execute';
import { batchStream, Queued } from '../domain/batch/events';
import { lapseOfMember } from '../domain/gate';
import { BUILT_IN_DIGEST } from '../domain/rendering/digest';
import { Instant } from '../domain/vocabulary';
import { Catalog } from '../projections/catalog/snapshot';
import { DueDigest, dueDigests, nextDigest } from '../projections/deliveries/digests';
import { deliveries } from '../projections/deliveries/projection';
import { loadMembers, Member } from '../projections/drafts';
import { readContacts } from '../projections/recipients/contacts';
import { confirmReads, Service } from '../projections/service';

const ACTOR = 'system:digests';
const MEMBERS_PER_TICK = 500;

/**
 * The members that still belong in a digest. Each of the others gets its own final event, and `paused` says whether
 * one that stays belongs to a paused job.
 */
export async function standingMembers(
  service: Service,
  catalog: Catalog,
  ids: readonly string[],
  erasedAt: Instant | null,
): Promise<{ members: Member[]; paused: boolean }> {
  const standing = { members: [] as Member[], paused: false };
  for (const member of await loadMembers(service, ids)) {
    const { batchId, batch, item } = member;
    if (batch.items[item].outcome !== 'DIGESTED') continue;
    const job = batch.queued.job && (await catalog.job(batch.queued.job.id));
    const happening = lapseOfMember(batch, job, erasedAt, service.clock.now());
    if (happening) {
      await changeBatch(service, batchId, ACTOR, ({ items }) =>
        items[item].outcome === 'DIGESTED' ? [{ item, happening }] : [],
      );
    } else {
      standing.members.push(member);
      standing.paused ||= job?.control === 'PAUSED';
    }
  }
  return standing;
}

async function queueDigest(
  service: Service,
  catalog: Catalog,
  { key, recipientId, category, channel }: DueDigest,
): Promise<void> {
  const { sequence, members: waiting } = await nextDigest(service, key);
  const contact = (await readContacts(service, service.database.bulk, channel, [recipientId])).get(recipientId);
  await confirmReads(service, catalog, true);
  const members = (await standingMembers(service, catalog, waiting, contact?.erasedAt ?? null)).members.map(
    ({ id }) => id,
  );
  if (members.length === 0) return;

  const own = await catalog.template(BUILT_IN_DIGEST.id);
  const template =
    own && !own.archived && own.contents.some((content) => content.channel === channel) ? own : BUILT_IN_DIGEST;
  const queued: Queued = {
    ...{
      type: 'Queued',
      channel,
      priority: 'BULK',
      category,
      templateId: template.id,
      templateVersion: template.version,
    },
    recipients: [recipientId],
    digest: { sequence, members },
  };
  await begin(service, batchStream(`d${service.keyring.hash('digest', `${key}\n${sequence}`)}`), [queued], ACTOR, true);
}

/** Says whether any were due. */
export async function queueDueDigests(service: Service, catalog: Catalog): Promise<boolean> {
  if ((await dueDigests(service, 1)).length === 0) return false;
  await service.caughtUp(deliveries);
  await Promise.all((await dueDigests(service, MEMBERS_PER_TICK)).map((due) => queueDigest(service, catalog, due)));
  return true;
}
