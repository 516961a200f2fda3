import { BatchEvent, batchStream, parseNotificationId, particularsOf } from '../../domain/batch/events';
import { describeContent } from '../../domain/rendering/preview';
import { Instant } from '../../domain/vocabulary';
import { readStream } from '../../platform/journal';
import { foldBatch } from '../deliveries/notifications';
import { draftOf, loadMembers } from '../drafts';
import { Service } from '../service';
import { addressesOf } from './entries';
import { loadPerson } from './person';

export interface SentMessage {
  to: string[];
  at: Instant;
  content: ReturnType<typeof describeContent>;
}

/** Renders an attempt again (by default the last) from the template version and profile revision that it recorded. */
export async function sentMessage(
  service: Service,
  id: string,
  attempt?: number | null,
): Promise<SentMessage | undefined> {
  const named = parseNotificationId(id);
  if (!named) return undefined;
  const events = await readStream<BatchEvent>(service.log, batchStream(named.batchId));
  const attempts = events.flatMap(({ event, at }) =>
    event.type === 'Attempted' && event.items.includes(named.item) ? [{ event, at }] : [],
  );
  const chosen = attempts[(attempt ?? attempts.length) - 1];
  const batch = foldBatch(events.slice(0, 1));
  if (!batch || !chosen) return undefined;

  const { event, at } = chosen;
  const own = particularsOf(event, event.items.indexOf(named.item));
  const person = await loadPerson(service, batch.queued.recipients[named.item]);
  const erasedSince = person.events.some(
    (recorded) => recorded.event.type === 'Erased' && recorded.revision > (own.revision ?? -1),
  );
  const draft = await draftOf(service, await service.catalog(), batch, await loadMembers(service, event.members ?? []));
  if (erasedSince || draft.erased || draft.members?.length !== event.members?.length) return undefined;
  const user = { id: person.id, attributes: {}, ...person.at(own.revision).profile };
  const content = describeContent(draft.render(user, event.footer, true));
  return { to: addressesOf(person, batch.queued.channel, draft.to, own), at, content };
}
