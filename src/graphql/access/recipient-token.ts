import { unknownRecipient } from '../../commands/recipients';
import { LIMITS } from '../../domain/limits';
import { Instant, SECOND_MS } from '../../domain/vocabulary';
import { Service } from '../../projections/service';
import { Principal } from './permissions';

const AUDIENCE = 'tidings:recipient';

export interface RecipientGrant {
  recipientId: string;
  /** Of the key that issued the token. */
  keyHash: string;
  /** Of the recipient's sealing key. Erasure destroys that key, and the same id returns under another. */
  keyTag: string;
  expiresAt: Instant;
}

export async function issueRecipientToken(
  { keyring, clock }: Service,
  recipientId: string,
  { keyHash }: Principal,
): Promise<string> {
  const [{ SignJWT }, seal] = await Promise.all([import('jose'), keyring.find(recipientId)]);
  if (!seal) throw unknownRecipient(recipientId);
  const nowSeconds = Math.floor(clock.now() / SECOND_MS);
  // Anyone can read a JWT's claims, so the key's hash is sealed.
  return new SignJWT({ key: keyring.system.seal(keyHash), tag: seal.tag })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setSubject(recipientId)
    .setAudience(AUDIENCE)
    .setIssuedAt(nowSeconds)
    .setExpirationTime(nowSeconds + LIMITS.recipientTokenSeconds)
    .sign(keyring.signingKey);
}

/** Nothing for a token that has expired or is not ours. */
export async function readRecipientToken(
  { keyring, clock }: Service,
  token: string,
): Promise<RecipientGrant | undefined> {
  const { jwtVerify } = await import('jose');
  const options = { algorithms: ['HS256'], audience: AUDIENCE, currentDate: new Date(clock.now()) };
  const verified = await jwtVerify(token, keyring.signingKey, options).catch(() => undefined);
  if (!verified) return undefined;
  const { sub, key, tag, exp } = verified.payload as { sub: string; key: string; tag: string; exp: number };
  return { recipientId: sub, keyHash: keyring.system.open(key) as string, keyTag: tag, expiresAt: exp * SECOND_MS };
}
