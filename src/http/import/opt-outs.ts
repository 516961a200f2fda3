import { z } from 'zod';
import { OptOutInput } from '../../domain/profile';
import { readScope } from './consent';
import { instantOf } from './dates';
import { ImportOptions } from './options';
import { invalid, quote } from './problems';
import { readJson, readValue } from './values';

const listSchema = z.array(
  z.union([
    z.string(),
    z
      .object({
        category: z.string().min(1).nullish(),
        channel: z.string().min(1).nullish(),
        evidence: z
          .object({ source: z.string(), policyVersion: z.string().nullish(), occurredAt: z.string().nullish() })
          .nullish(),
      })
      .strict(),
  ]),
);

/** It holds no time of its own, so that running the same import again changes nothing. */
export function evidenceSource({ source }: ImportOptions): string {
  return source ? `import: ${source}` : 'import';
}

function itemsOf(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.startsWith('[') ? readJson(value) : value.split(/[,;|]/).filter((item) => item.trim() !== '');
}

/** Reads `marketing; product.sms`, or a JSON list of such scopes or of the API's `OptOutInput`. */
export function readOptOuts(value: unknown, options: ImportOptions, categoryIds: string[]): OptOutInput[] {
  const list = listSchema.safeParse(itemsOf(value));
  if (!list.success) {
    throw invalid(`${quote(value)} is not a list of opt-outs, such as "marketing; sms" or [{"category":"marketing"}].`);
  }
  const source = evidenceSource(options);
  return list.data.map((item) => {
    if (typeof item === 'string') return { ...readScope(item.trim(), categoryIds), evidence: { source } };
    const { category, channel, evidence } = item;
    const scope = readScope([category, channel].filter(Boolean).join('.') || 'all', categoryIds);
    if (!evidence) return { ...scope, evidence: { source } };
    const { occurredAt, policyVersion } = evidence;
    return {
      ...scope,
      evidence: {
        source: `${source} (${evidence.source})`,
        policyVersion,
        occurredAt: occurredAt ? instantOf(readValue(occurredAt, 'date', options) as string) : undefined,
      },
    };
  });
}
