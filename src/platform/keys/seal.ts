import { createCipheriv, createDecipheriv } from 'node:crypto';
import { pooledRandomBytes } from '../random';

export const KEY_BYTES = 32;
const IV_BYTES = 12;
const AUTH_TAG_BYTES = 16;

/** AES-256-GCM under one key. Sealed text is the key's tag, a dot, then IV, ciphertext and GCM tag in base64url. */
export interface Seal {
  /** Tells this key from an earlier one of the same recipient. */
  tag: string;
  seal(value: unknown): string;
  /** Nothing for what another key sealed, since that key was erased. Throws if the text was tampered with. */
  open<Value>(sealed: string): Value | undefined;
}

export function createSeal(tag: string, key: Buffer): Seal {
  const prefix = `${tag}.`;
  return {
    tag,
    seal(value) {
      const iv = pooledRandomBytes(IV_BYTES);
      const cipher = createCipheriv('aes-256-gcm', key, iv);
      const parts = [iv, cipher.update(JSON.stringify(value), 'utf8'), cipher.final(), cipher.getAuthTag()];
      return prefix + Buffer.concat(parts).toString('base64url');
    },
    open(sealed) {
      if (!sealed.startsWith(prefix)) return undefined;
      const bytes = Buffer.from(sealed.slice(prefix.length), 'base64url');
      const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, IV_BYTES));
      decipher.setAuthTag(bytes.subarray(-AUTH_TAG_BYTES));
      const plain = decipher.update(bytes.subarray(IV_BYTES, -AUTH_TAG_BYTES));
      decipher.final();
      return JSON.parse(plain.toString());
    },
  };
}
