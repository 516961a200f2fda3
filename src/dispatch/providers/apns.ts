import { createPrivateKey } from 'node:crypto';
import { z } from 'zod';
import { Outcome, PushContent } from '../../domain/message';
import { MINUTE_MS, SECOND_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { httpUrl, pem, providerType, token } from './common/fields';
import { Reply } from './common/http';
import { createHttp2Client } from './common/http2';
import { isPrivateKey, textOrFile } from './common/keys';
import {
  accountFault,
  addressFault,
  contentFault,
  headerOf,
  isSuccess,
  outcomeOfStatus,
  providerError,
  readJson,
} from './common/outcomes';
import { apnsHeadersOf, dataOf, uuidOf } from './common/push';

/** Apple refuses a token that is renewed within 20 minutes, or older than 60. */
const TOKEN_LIFE_MS = 40 * MINUTE_MS;
const ORIGINS = { production: 'https://api.push.apple.com', development: 'https://api.sandbox.push.apple.com' };

const errorShape = z.object({ reason: z.string() });

export const apns = providerType<PushContent>()({
  channel: 'PUSH',
  platform: 'APNS',
  maxBatch: 1,
  fields: {
    teamId: token,
    keyId: token,
    key: textOrFile.refine((key) => isPrivateKey(key, 'ec'), "must be Apple's .p8 key, or the path of its file"),
    bundleId: token,
    environment: z.enum(['production', 'development']).default('production'),
    baseUrl: httpUrl.optional(),
  },
  async create(settings, { clock }) {
    const { SignJWT } = await import('jose');
    const http = await createHttp2Client({ ...settings, baseUrl: settings.baseUrl ?? ORIGINS[settings.environment] });
    const key = createPrivateKey(pem.parse(settings.key));
    let bearer: { jwt: Promise<string>; renewAt: number } | undefined;

    function currentBearer(): NonNullable<typeof bearer> {
      const now = clock.now();
      if (bearer && now < bearer.renewAt) return bearer;
      const claims = new SignJWT({ iss: settings.teamId, iat: Math.floor(now / SECOND_MS) });
      const jwt = claims.setProtectedHeader({ alg: 'ES256', kid: settings.keyId }).sign(key);
      return (bearer = { jwt, renewAt: now + TOKEN_LIFE_MS });
    }

    return {
      async send([message]) {
        if (!/^[0-9a-f]+$/i.test(message.to)) return [contentFault('The token is not hexadecimal', 'TOKEN_REJECTED')];
        const used = currentBearer();
        const { title, body } = message.content;
        const request = {
          path: `/3/device/${message.to}`,
          headers: {
            authorization: `bearer ${await used.jwt}`,
            'apns-topic': settings.bundleId,
            'apns-id': uuidOf(message),
            ...apnsHeadersOf(message, clock.now()),
          },
          body: JSON.stringify({ ...dataOf(message), aps: { alert: { title, body } } }),
        };
        const outcome = await http.call(request, (reply) => outcomeOf(reply, clock));
        if (outcome.kind === 'RETRY' && outcome.detail === 'ExpiredProviderToken') used.renewAt = 0;
        return [outcome];
      },
      close: http.close,
    };
  },
});

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  if (isSuccess(reply)) return { kind: 'ACCEPTED', reference: headerOf(reply, 'apns-id') };
  const reason = readJson(reply.body, errorShape)?.reason;
  switch (reason) {
    case 'Unregistered':
    case 'ExpiredToken':
      return addressFault('DEAD_TOKEN', reason);
    // A wrong environment or bundle id gets these for every token, so they must not remove any.
    case 'BadDeviceToken':
    case 'DeviceTokenNotForTopic':
      return contentFault(reason, 'TOKEN_REJECTED');
    case 'BadTopic':
    case 'TopicDisallowed':
      return accountFault(reason);
    case 'ExpiredProviderToken':
    case 'IdleTimeout':
      return providerError(reason);
    default:
      return outcomeOfStatus(reply, clock, reason);
  }
}
