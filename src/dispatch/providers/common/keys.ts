import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { pem, text } from './fields';

/** Providers hand out keys as files, so a field takes the file's path as well as its content. */
export const textOrFile = text.transform((value, context) => {
  if (/^(\{|-----)/.test(value)) return value;
  try {
    return readFileSync(value, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    context.addIssue({ code: 'custom', fatal: true, message: `must be a key, or the path of its file (${code})` });
    return '';
  }
});

export function isPrivateKey(value: string, type: 'rsa' | 'ec'): boolean {
  try {
    return createPrivateKey(pem.parse(value)).asymmetricKeyType === type;
  } catch {
    return false;
  }
}
