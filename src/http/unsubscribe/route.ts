import { IncomingMessage } from 'node:http';
import { chooseByLink } from '../../commands/recipients';
import { categoryNamed } from '../../domain/category';
import { Choice, Consent, NO_CHOICES } from '../../domain/consent';
import { LIMITS } from '../../domain/limits';
import { readUnsubscribeToken, Subscription, UNSUBSCRIBE_PATH } from '../../platform/keys/unsubscribe-token';
import { findRecipients } from '../../projections/recipients/queries';
import { Service } from '../../projections/service';
import { findSuppressions } from '../../projections/suppressions';
import { failureOf, readBody, Route, send } from '../respond';
import { mayResume, readWish, standingOf } from './choices';

async function emailConsentOf(service: Service, id: string): Promise<{ consent: Consent; suppressed: boolean }> {
  const recipient = (await findRecipients(service, [id])).get(id);
  const hash = recipient?.addressHashes.EMAIL;
  const suppressions = await findSuppressions(service, hash ? [hash] : []);
  return { consent: recipient?.consent ?? NO_CHOICES, suppressed: suppressions.size > 0 };
}

async function change(
  service: Service,
  request: IncomingMessage,
  { recipientId, category }: Subscription,
): Promise<void> {
  const wish = readWish((await readBody(request, LIMITS.unsubscribeBodyBytes)).toString());
  if (wish?.enabled) {
    const [{ categories }, { consent }] = await Promise.all([service.catalog(), emailConsentOf(service, recipientId)]);
    const wanted = wish.category === null ? undefined : categoryNamed(categories, wish.category, 'resume');
    if (!mayResume(consent, wanted, category)) return;
  }
  const choice: Choice = { category, enabled: false, ...wish, channel: 'EMAIL' };
  await chooseByLink(service, recipientId, choice, wish ? 'unsubscribe page' : 'one-click unsubscribe');
}

/** Mail scanners follow links, so only a POST changes anything; RFC 8058 forbids answering it with a redirect. */
export function unsubscribeRoute(service: Service): Route {
  return async (request, response, path) => {
    const { PAGE_HEADERS, noticePage, preferencePage } = await import('./page');
    const show = (status: number, html: string): void => send(response, status, PAGE_HEADERS, html);

    const token = path.slice(UNSUBSCRIBE_PATH.length);
    if (token === 'masked') return show(200, noticePage('preview'));
    const subscription = readUnsubscribeToken(service.keyring, token);
    if (!subscription) return show(404, noticePage('broken'));

    try {
      const saved = request.method === 'POST';
      if (saved) await change(service, request, subscription);
      const [{ categories }, { consent, suppressed }] = await Promise.all([
        service.catalog(),
        emailConsentOf(service, subscription.recipientId),
      ]);
      show(200, preferencePage(standingOf(consent, categories.values(), subscription.category), { saved, suppressed }));
    } catch (error) {
      const { status, code } = failureOf(error, service.logger);
      if (code === 'OPT_OUT_NOT_ALLOWED') show(status, noticePage('essential'));
      else show(status, noticePage(status >= 500 || status === 429 ? 'unavailable' : 'unreadable'));
    }
  };
}
