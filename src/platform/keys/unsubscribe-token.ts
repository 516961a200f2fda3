import { timingSafeEqual } from 'node:crypto';
import { Keyring } from './keyring';

export const UNSUBSCRIBE_PATH = '/unsubscribe/';

export interface Subscription {
  recipientId: string;
  category: string;
}

/** It never expires: an old mail's link must still work. */
export function unsubscribeToken(keyring: Keyring, { recipientId, category }: Subscription): string {
  const subject = Buffer.from(`${recipientId}\n${category}`).toString('base64url');
  return `${subject}.${keyring.hash('unsubscribe', subject)}`;
}

export function readUnsubscribeToken(keyring: Keyring, token: string): Subscription | undefined {
  const [recipientId, category = ''] = Buffer.from(token.split('.')[0], 'base64url').toString().split('\n');
  const [given, genuine] = [Buffer.from(token), Buffer.from(unsubscribeToken(keyring, { recipientId, category }))];
  return given.length === genuine.length && timingSafeEqual(given, genuine) ? { recipientId, category } : undefined;
}
