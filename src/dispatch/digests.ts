import { changeBatch } from '../commands/cancel';
import { begin } from '../commands/execute';
import { batchStream, Happening, parseNotificationId, Queued } from '../domain/batch/events';
import { BUILT_IN_DIGEST } from '../domain/rendering/digest';
import { Catalog } from '../projections/catalog/snapshot';
import { DueDigest, dueDigests, nextDigest } from '../projections/deliveries/digests';
import { deliveries } from '../projections/deliveries/projection';
import { loadMembers, memberLapse } from '../projections/drafts';
import { readContacts } from '../projections/recipients/contacts';
import { confirmReads, Service } from '../projections/service';

const ACTOR = 'system:scheduler';
const MEMBERS_PER_TICK = 500;

const LAPSES: Record<string, Happening> = {
  CANCELLED: { type: 'Cancelled', reason: 'JOB_CANCELLED' },
  EXPIRED: { type: 'Expired', reason: 'MAX_AGE' },
  ERASED: { type: 'Skipped', reason: 'RECIPIENT_ERASED' },
};

async function queueDigest(
  service: Service,
  catalog: Catalog,
  { key, recipientId, category, channel }: DueDigest,
): Promise<void> {
  const { sequence, members: waiting } = await nextDigest(service, key);
  const erasedAt =
    (await readContacts(service, service.database.bulk, channel, [recipientId])).get(recipientId)?.erasedAt ?? -1;
  await confirmReads(service, catalog, true);

  const members: string[] = [];
  for (const member of await loadMembers(service, waiting)) {
    const lapse = erasedAt >= member.batch.queuedAt ? 'ERASED' : await memberLapse(service, catalog, member);
    if (!lapse) members.push(member.id);
    else {
      await changeBatch(service, parseNotificationId(member.id)?.batchId ?? '', ACTOR, ({ items }) =>
        items[member.item].outcome === 'DIGESTED' ? [{ item: member.item, happening: LAPSES[lapse] }] : [],
      );
    }
  }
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
