import { RawBuilder, sql } from 'kysely';
import { Audience, Condition, Facet, facetOf, facetOfInstant, listMember } from '../../domain/filter';
import { DAY_MS, Instant, Json } from '../../domain/vocabulary';
import { Dialect } from '../../platform/sql/database';

/** These can be filtered on like attributes; an attribute of the same name comes first. */
const PROFILE_COLUMNS = new Map(
  Object.entries({ id: 'id', name: 'name', email: 'email', phone: 'phone', locale: 'locale', timeZone: 'time_zone' }),
);

const COMPARISONS = { GT: '>', GTE: '>=', LT: '<', LTE: '<=' } as const;

function combine(parts: RawBuilder[], operator: 'and' | 'or'): RawBuilder<boolean> {
  if (parts.length === 0) return operator === 'and' ? sql`true` : sql`false`;
  return sql`(${sql.join(parts, sql.raw(` ${operator} `))})`;
}

function conditionSql(dialect: Dialect, { attribute, op, value = null }: Condition, now: Instant): RawBuilder {
  const column = PROFILE_COLUMNS.get(attribute);
  const facet = dialect.jsonText('facets', attribute);
  const text = column ? sql<string | null>`coalesce(${facet}, 's:' || ${sql.ref(column)})` : facet;
  const number = dialect.jsonNumber('facets', attribute);
  const ofKind = (kind: string): RawBuilder => sql`substr(${text}, 1, 2) = ${kind}`;
  const not = (holds: RawBuilder): RawBuilder => sql`not coalesce(${holds}, false)`;
  const compare = (operator: string, to: Facet): RawBuilder =>
    sql`${typeof to === 'number' ? number : text} ${sql.raw(operator)} ${to}`;

  function oneOf(values: Json[]): RawBuilder {
    const facets = values.map(facetOf);
    const listOf = (kind: string): RawBuilder => {
      const rows = facets.filter((one) => typeof one === kind).map((one) => ({ cell: String(one) }));
      return dialect.rows({ cell: 'text' }, rows);
    };
    return sql`(${text} in (select cell from ${listOf('string')} as texts)
      or ${number} in (select cast(cell as double precision) from ${listOf('number')} as numbers))`;
  }

  switch (op) {
    case 'EQ':
      return compare('=', facetOf(value));
    case 'NEQ':
      return not(compare('=', facetOf(value)));
    case 'IN':
      return oneOf(value as Json[]);
    case 'NOT_IN':
      return not(oneOf(value as Json[]));
    case 'CONTAINS': {
      const inList = sql`(${ofKind('l:')} and ${dialect.contains(text, listMember(value))})`;
      const inText = sql`(${ofKind('s:')} and ${dialect.contains(sql`substr(${text}, 3)`, String(value))})`;
      return combine([inList, inText], 'or');
    }
    case 'EXISTS':
      return sql`${text} is ${sql.raw(value === false ? 'null' : 'not null')}`;
    case 'WITHIN_DAYS':
      // A date with no time counts from midnight UTC, which is up to a day ahead for those who are already living it.
      return sql`${text} between ${facetOfInstant(now - Number(value) * DAY_MS)} and ${facetOfInstant(now + DAY_MS)}`;
    default: {
      const bound = facetOf(value);
      return combine([compare(COMPARISONS[op], bound), ...(typeof bound === 'number' ? [] : [ofKind('d:')])], 'and');
    }
  }
}

export function audienceSql(dialect: Dialect, { filter, anyOf }: Audience, now: Instant): RawBuilder<boolean> {
  const all = (conditions: Condition[]): RawBuilder =>
    combine(
      conditions.map((condition) => conditionSql(dialect, condition, now)),
      'and',
    );
  const groups = anyOf?.length
    ? [
        combine(
          anyOf.map((group) => all(group.all)),
          'or',
        ),
      ]
    : [];
  return combine([sql`listed = 1`, all(filter), ...groups], 'and');
}
