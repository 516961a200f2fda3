import addressparser from 'nodemailer/lib/addressparser';
import { z } from 'zod';
import { Content } from '../../../domain/message';
import { isOneAddress } from '../../../domain/rendering/values';
import { ProviderType } from '../provider';

/** Lets TypeScript infer the settings of `create` from `fields`. */
export function providerType<C extends Content>() {
  return <Shape extends z.ZodRawShape>(type: ProviderType<Shape, C>): ProviderType<Shape, C> => type;
}

/** Trimmed, since a value read from a secret file often ends in a line break. */
export const text = z
  .string()
  .transform((value) => value.trim())
  .refine((value) => value !== '', 'must not be empty');

/** Safe in an HTTP header. */
export const token = text.refine((value) => /^[!-~]*$/.test(value), 'must be ASCII with no space or line break');

/** For a provider that signs nothing: it travels in the webhook's URL. */
export const urlSecret = token.refine((value) => /^[\w.~-]{16,}$/.test(value), 'must be 16 or more letters or digits');

/** An environment variable can hold a PEM key's line breaks as `\n`. */
export const pem = text.transform((value) => value.replace(/\\n/g, '\n'));

/** `${NAME}` can only give a string. */
export const flag = z.preprocess((value) => (value === 'true' ? true : value === 'false' ? false : value), z.boolean());

export function numeric(schema: z.ZodNumber): z.ZodType<number, z.ZodTypeDef, unknown> {
  const isDecimal = (value: unknown): boolean => typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value);
  return z.preprocess((value) => (isDecimal(value) ? Number(value) : value), schema);
}

export function urlOf(value: string): URL | undefined {
  try {
    return new URL(value);
  } catch {
    return undefined;
  }
}

export const httpUrl = text.refine((value) => {
  const url = urlOf(value);
  return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.search && !url.hash;
}, 'must be an http:// or https:// URL with no credentials or query');

export interface Mailbox {
  name: string;
  address: string;
}

/** Reads `ann@example.com` or `Ann <ann@example.com>`. */
export function mailboxOf(value: string): Mailbox | undefined {
  const [first, ...others] = addressparser(value, { flatten: true });
  return first && others.length === 0 && isOneAddress(first.address) ? first : undefined;
}

export const mailbox = text
  .refine((value) => mailboxOf(value) !== undefined, 'must be like hello@example.com or Acme <hello@example.com>')
  .transform((value) => mailboxOf(value) as Mailbox);
