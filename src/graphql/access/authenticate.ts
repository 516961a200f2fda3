import { timingSafeEqual } from 'node:crypto';
import { API_KEY_PREFIX, apiKeyHash } from '../../commands/administration';
import { LIMITS } from '../../domain/limits';
import { Refusal } from '../../domain/refusal';
import { createRateLimiter } from '../../platform/rate-limit';
import { ApiKeyRow } from '../../platform/sql/tables';
import { Service } from '../../projections/service';
import { Principal } from './permissions';
import { readRecipientToken } from './recipient-token';

export interface AccessSettings {
  adminKey: string;
  /** Per key and process, unless the key has a rate of its own. */
  requestsPerSecond: number;
}

/** Takes an `Authorization` header. Each call counts as one request against the caller's rate. */
export type Authenticate = (authorization: string | undefined) => Promise<Principal>;

interface Holder {
  principal: Principal;
  perSecond: number;
}

const BEARER = /^Bearer +(.+)$/i;

function notAccepted(): Refusal {
  return new Refusal('UNAUTHENTICATED', 'The key or token is unknown, revoked or expired.');
}

/** For an upload, which may outlast the credential that it began with. */
export async function checkStillValid(principal: Principal): Promise<void> {
  if (!(await principal.isValid())) throw notAccepted();
}

export function createAuthenticator(service: Service, { adminKey, requestsPerSecond }: AccessSettings): Authenticate {
  const adminHash = apiKeyHash(adminKey);
  const adminHashBytes = Buffer.from(adminHash);
  const admin: Holder = {
    principal: { actor: 'admin', name: 'admin', role: 'ADMIN', keyHash: adminHash, isValid: async () => true },
    perSecond: requestsPerSecond,
  };
  const countRequest = createRateLimiter(service.clock, 'requests', 'second');

  async function activeKey(hash: string): Promise<ApiKeyRow | undefined> {
    const key = await (await service.catalog()).apiKey(hash);
    return key?.revoked_at === null ? key : undefined;
  }

  async function holderOfKey(keyHash: string): Promise<Holder | undefined> {
    const key = await activeKey(keyHash);
    if (!key) return undefined;
    const isValid = async (): Promise<boolean> => (await activeKey(keyHash)) !== undefined;
    return {
      principal: { actor: `key:${key.id}`, name: key.name, role: key.role, keyHash, isValid },
      perSecond: key.rate_per_second ?? requestsPerSecond,
    };
  }

  async function holderOfToken(token: string): Promise<Holder | undefined> {
    const grant = await readRecipientToken(service, token);
    if (!grant) return undefined;
    const { recipientId, keyHash, keyTag, expiresAt } = grant;
    async function isValid(): Promise<boolean> {
      const [issuer, seal] = await Promise.all([
        keyHash === adminHash || activeKey(keyHash),
        service.keyring.find(recipientId),
      ]);
      return Boolean(issuer) && seal?.tag === keyTag && service.clock.now() < expiresAt;
    }
    if (!(await isValid())) return undefined;
    return {
      principal: { actor: `recipient:${recipientId}`, name: recipientId, role: null, recipientId, keyHash, isValid },
      perSecond: LIMITS.recipientRequestsPerSecond,
    };
  }

  function holderOf(secret: string): Holder | Promise<Holder | undefined> {
    const hash = apiKeyHash(secret);
    if (timingSafeEqual(Buffer.from(hash), adminHashBytes)) return admin;
    return secret.startsWith(API_KEY_PREFIX) ? holderOfKey(hash) : holderOfToken(secret);
  }

  return async (authorization) => {
    const secret = BEARER.exec(authorization ?? '')?.[1];
    if (secret === undefined) throw new Refusal('UNAUTHENTICATED', 'Send an API key as "Authorization: Bearer KEY".');
    const holder = await holderOf(secret);
    if (!holder) throw notAccepted();
    countRequest(holder.principal.actor, holder.perSecond);
    return holder.principal;
  };
}
