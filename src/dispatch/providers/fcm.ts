import { z } from 'zod';
import { Message, Outcome, PushContent } from '../../domain/message';
import { Clock } from '../../platform/clock';
import { Deadline } from './common/deadline';
import { httpUrl, pem, providerType, token } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import { isPrivateKey, textOrFile } from './common/keys';
import {
  accountFault,
  addressFault,
  isSuccess,
  outcomeOfStatus,
  readJson,
  timeToLive,
  unreachable,
} from './common/outcomes';
import { apnsHeadersOf, dataOf, MAX_PUSH_TTL_SECONDS } from './common/push';
import { looseText } from './common/webhooks';
import { createAccessTokens, ServiceAccount } from './fcm-token';

const APPLE_OR_WEB_KEY_REFUSED = 'THIRD_PARTY_AUTH_ERROR';

const accountShape = z
  .object({ project_id: token, client_email: token, private_key: pem.refine((key) => isPrivateKey(key, 'rsa')) })
  .transform((key) => ({ projectId: key.project_id, clientEmail: key.client_email, privateKey: key.private_key }));

const serviceAccount = z
  .preprocess((value) => (typeof value === 'object' ? JSON.stringify(value) : value), textOrFile)
  .refine((json) => readJson(json, accountShape), 'must be the JSON key of a service account, or the path of its file')
  .transform((json) => readJson(json, accountShape) as ServiceAccount);

const replyShape = z.object({
  name: looseText,
  error: z.object({ message: looseText, details: z.array(z.object({ errorCode: looseText })).optional() }).optional(),
});

/** firebase-admin supplies the credentials only, since its `send` retries unseen and cannot be told not to. */
export const fcm = providerType<PushContent>()({
  channel: 'PUSH',
  platform: 'FCM',
  maxBatch: 1,
  fields: { serviceAccount, baseUrl: httpUrl.optional() },
  async create(settings, { clock }) {
    const http = await createHttpClient({ ...settings, baseUrl: settings.baseUrl ?? 'https://fcm.googleapis.com' });
    const tokens = await createAccessTokens(settings.serviceAccount, settings, clock);
    const path = `/v1/projects/${encodeURIComponent(settings.serviceAccount.projectId)}/messages:send`;
    const read = (reply: Reply): Outcome => {
      if (reply.status === 401 && !reply.body.includes(APPLE_OR_WEB_KEY_REFUSED)) tokens.forget();
      return outcomeOf(reply, clock);
    };
    return {
      async send([message]) {
        const deadline = new Deadline(settings.timeoutMs);
        const accessToken = await tokens.get();
        if (typeof accessToken !== 'string') return [accessToken];
        if (deadline.isNear()) return [unreachable('The access token came late')];
        const headers = { authorization: `Bearer ${accessToken}`, 'content-type': 'application/json' };
        return [await http.call({ path, headers, body: bodyOf(message, clock), timeoutMs: deadline.leftMs() }, read)];
      },
      async close() {
        tokens.close();
        await http.close();
      },
    };
  },
});

/** An FCM token may belong to Android, iOS or a browser, and each has its own way to say the same things. */
function bodyOf(message: Message<PushContent>, clock: Clock): string {
  const { title, body, link, collapseKey } = message.content;
  const ttl = timeToLive(message, clock, MAX_PUSH_TTL_SECONDS);
  const urgency = message.priority === 'BULK' ? 'normal' : 'high';
  return JSON.stringify({
    message: {
      token: message.to,
      notification: { title, body },
      data: dataOf(message),
      android: {
        ttl: `${ttl}s`,
        priority: urgency,
        collapse_key: collapseKey,
        // The tag is what replaces an alert that is already showing.
        notification: collapseKey ? { tag: collapseKey } : undefined,
      },
      apns: { headers: apnsHeadersOf(message, clock.now()) },
      webpush: {
        headers: { TTL: String(ttl), Urgency: urgency },
        fcm_options: link?.startsWith('https://') ? { link } : undefined,
      },
    },
  });
}

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  const { name, error } = readJson(reply.body, replyShape) ?? {};
  if (isSuccess(reply) && name) return { kind: 'ACCEPTED', reference: name };
  const code = error?.details?.find(({ errorCode }) => errorCode)?.errorCode;
  const detail = error && `${code ?? reply.status} ${error.message ?? ''}`;
  // A bare 404 may be a wrong project, and only the text tells a bad token from a bad payload.
  if (detail && (code === 'UNREGISTERED' || /not a valid FCM registration token/.test(detail))) {
    return addressFault('DEAD_TOKEN', detail);
  }
  if (detail && (code === 'SENDER_ID_MISMATCH' || code === APPLE_OR_WEB_KEY_REFUSED)) return accountFault(detail, code);
  return outcomeOfStatus(reply, clock, detail);
}
