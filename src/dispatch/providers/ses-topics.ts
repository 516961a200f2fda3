import { KeyObject, verify, X509Certificate } from 'node:crypto';
import LRUCache from 'lru-cache';
import { z } from 'zod';
import { Refusal } from '../../domain/refusal';
import { urlOf } from './common/fields';
import { createHttpClient } from './common/http';
import { isSuccess } from './common/outcomes';
import { configured, forged, envelopeJson } from './common/webhooks';

const envelopeShape = z.object({
  Type: z.string(),
  Message: z.string(),
  MessageId: z.string(),
  Subject: z.string().nullish(),
  SubscribeURL: z.string().optional(),
  Timestamp: z.string(),
  Token: z.string().optional(),
  TopicArn: z.string(),
  Signature: z.string(),
  SignatureVersion: z.enum(['1', '2']),
  SigningCertURL: z.string(),
});

const SIGNED_IN_NOTIFICATION = ['Message', 'MessageId', 'Subject', 'Timestamp', 'TopicArn', 'Type'] as const;
const SIGNED_IN_CONFIRMATION = [
  'Message',
  'MessageId',
  'SubscribeURL',
  'Timestamp',
  'Token',
  'TopicArn',
  'Type',
] as const;

export interface Topics {
  /** Verifies what SNS posted and gives the notification in it, if any. Confirms a subscription. */
  open(body: Buffer): Promise<string | undefined>;
  close(): Promise<void>;
}

/** Any AWS customer can get a valid signature, so only the topics of `topicArns` are believed. */
export async function createTopics(
  snsUrl: string,
  topicArns: string[] | undefined,
  timeoutMs: number,
): Promise<Topics> {
  const { origin } = new URL(snsUrl);
  // Bound to one origin, so no request can make us call another host.
  const http = await createHttpClient({ baseUrl: origin, concurrency: 4, timeoutMs });
  const keys = new LRUCache<string, KeyObject>({ max: 20 });

  function pathOf(address: string | undefined, pattern: RegExp, what: string): string {
    const url = urlOf(address ?? '');
    if (url?.origin !== origin || !pattern.test(url.pathname + url.search)) throw forged(what);
    return url.pathname + url.search;
  }

  async function get(path: string, what: string): Promise<Buffer> {
    const reply = await http.call({ method: 'GET', path, headers: {} }, (whole) => whole);
    if ('kind' in reply || reply.status === 429 || reply.status >= 500 || (isSuccess(reply) && !reply.body.length)) {
      throw new Refusal('UNAVAILABLE', `Amazon SNS did not answer at the ${what}.`);
    }
    if (!isSuccess(reply)) throw forged(what);
    return reply.body;
  }

  async function keyOf(certificateUrl: string): Promise<KeyObject> {
    const path = pathOf(certificateUrl, /^\/SimpleNotificationService-\w+\.pem$/, 'SigningCertURL');
    const key = keys.get(path) ?? new X509Certificate(await get(path, 'SigningCertURL')).publicKey;
    keys.set(path, key);
    return key;
  }

  return {
    async open(body) {
      const allowed = configured(topicArns, '"topicArns"');
      const envelope = envelopeJson(body, envelopeShape, 'an Amazon SNS message (raw message delivery must be off)');
      if (!allowed.includes(envelope.TopicArn)) throw forged('TopicArn');
      const isNotification = envelope.Type === 'Notification';
      const signed = [...(isNotification ? SIGNED_IN_NOTIFICATION : SIGNED_IN_CONFIRMATION)]
        .map((name) => (envelope[name] == null ? '' : `${name}\n${envelope[name]}\n`))
        .join('');
      const hash = envelope.SignatureVersion === '1' ? 'sha1' : 'sha256';
      const key = await keyOf(envelope.SigningCertURL);
      if (!verify(hash, Buffer.from(signed), key, Buffer.from(envelope.Signature, 'base64'))) throw forged();
      if (envelope.Type === 'SubscriptionConfirmation') {
        await get(pathOf(envelope.SubscribeURL, /^\/\?Action=ConfirmSubscription&/, 'SubscribeURL'), 'SubscribeURL');
      }
      return isNotification ? envelope.Message : undefined;
    },
    close: http.close,
  };
}
