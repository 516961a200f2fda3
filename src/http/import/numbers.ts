import { ImportOptions } from './options';
import { invalid, quote } from './problems';

type Decimal = NonNullable<ImportOptions['decimal']>;

/** Doubles hold 15 digits exactly. */
const EXACT_DIGITS = 15;

/** Thousands come in threes, or as in India in twos before the last three. */
const SPELLINGS: Record<Decimal, RegExp> = {
  point: /^(\d+|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.(\d+))?([eE][+-]\d{1,3})?$/,
  comma: /^(\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?([eE][+-]\d{1,3})?$/,
};

/** Accounts write -20 as (20) or 20-. */
const NEGATIVE = /^(?:[-−–](.+)|\((.+)\)|(.+)-)$/;

function readAs(decimal: Decimal, unsigned: string): number | undefined {
  const [, whole = '', fraction = '', exponent = ''] = SPELLINGS[decimal].exec(unsigned) ?? [];
  if (whole === '' && fraction === '') return undefined;
  const digits = whole.replace(/\D/g, '');
  // 1.234E+03 has no thousands separator.
  if (exponent !== '' && digits !== whole) return undefined;
  const value = Number(`${digits}.${fraction}${exponent}`);
  return digits.length <= EXACT_DIGITS && Number.isFinite(value) ? value : undefined;
}

/** The number that `text` spells, if any. Refuses one that reads two ways, unless `decimal` settles it. */
export function readNumber(text: string, decimal: Decimal | undefined): number | undefined {
  const negative = NEGATIVE.exec(text);
  const unsigned = negative ? negative[1] ?? negative[2] ?? negative[3] : text.replace(/^\+/, '');
  const withPoint = readAs('point', unsigned);
  const withComma = readAs('comma', unsigned);
  let value = withPoint ?? withComma;
  if (withPoint !== undefined && withComma !== undefined && withPoint !== withComma) {
    if (!decimal) {
      throw invalid(`${quote(text)} could be ${withPoint} or ${withComma}. Set decimal (--decimal) to point or comma.`);
    }
    value = decimal === 'point' ? withPoint : withComma;
  }
  return value && negative ? -value : value;
}
