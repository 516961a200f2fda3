import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Database, Dialect, Sql } from '../../src/platform/sql/database';
import { isUnavailable } from '../../src/platform/sql/errors';
import { migrate } from '../../src/platform/sql/migrate';
import { servicesWanted } from '../support/services';
import { Scratch, scratchPostgres, scratchSqlite } from './databases';

const COLUMNS = { id: 'text', small: 'integer', big: 'bigint', doc: 'json' } as const;
const thing = (id: string, rest = {}) => ({ id, small: 1, big: 2, doc: '{}', ...rest });

async function createThings(db: Sql, { columnType }: Dialect) {
  await sql`create table things (id ${columnType('text')} primary key, small ${columnType('integer')},
    big ${columnType('bigint')}, doc ${columnType('json')})`.execute(db);
}

function describeDatabase(name: string, open: () => Promise<Scratch>) {
  describe(`the database on ${name}`, () => {
    let scratch: Scratch;
    let database: Database;
    let dialect: Dialect;
    const select = async (query: ReturnType<typeof sql>) => (await query.execute(database.urgent)).rows as any[];
    const ids = async (where: unknown) =>
      (await select(sql`select id from things where ${where} order by id`)).map(({ id }) => id);

    async function fill(rows: ReturnType<typeof thing>[]) {
      await database.bulk.transaction().execute(async (transaction) => {
        await dialect.truncate(transaction, ['things' as any]);
        await sql`insert into things select * from ${dialect.rows(COLUMNS, rows)} as r`.execute(transaction);
      });
    }

    beforeAll(async () => {
      scratch = await open();
      ({ database } = scratch);
      ({ dialect } = database);
      await migrate(database, { '001': createThings });
      await dialect.expectUpdates(database.urgent, 'things' as any);
    });
    afterAll(() => scratch.dispose());

    it('keeps text, large numbers and nulls exactly, and sorts text bytewise', async () => {
      const texts = ['', ' a ', '"q"', '007', 'B', 'NULL', '\\', 'a', '{x,y}', 'é\n😀'];
      const rows = texts.map((id) => thing(id, { small: id ? -5 : null, big: Number.MAX_SAFE_INTEGER, doc: null }));
      await fill([...rows].reverse());
      expect(await select(sql`select * from things order by id`)).toEqual(rows);
    });

    it('takes no rows or very many, and counts and sums them as numbers', async () => {
      await fill([]);
      expect(await select(sql`select count(*) as n from things`)).toEqual([{ n: 0 }]);
      await fill(Array.from({ length: 20_000 }, (_, n) => thing(`id${n}`)));
      expect(await select(sql`select count(*) as n, sum(big) as sum from things`)).toEqual([
        { n: 20_000, sum: 40_000 },
      ]);
    });

    it('upserts and updates from rows, and says how many changed', async () => {
      await fill([thing('a'), thing('b')]);
      await select(sql`insert into things select * from ${dialect.rows(COLUMNS, [
        thing('a', { big: 7 }),
        thing('c'),
      ])} as r
        where true on conflict (id) do update set big = excluded.big`);
      const changes = dialect.rows({ id: 'text', big: 'bigint' }, [{ id: 'b', big: 8 }]);
      const result = await sql`update things set big = r.big from ${changes} as r where things.id = r.id`.execute(
        database.urgent,
      );
      expect(result.numUpdatedOrDeletedRows).toBe(BigInt(1));
      expect(await select(sql`select big from things order by id`)).toEqual([{ big: 7 }, { big: 8 }, { big: 2 }]);
    });

    it('finds rows among any number of values', async () => {
      await fill([thing('a', { small: 5 }), thing('b"'), thing('c')]);
      expect(await ids(dialect.isIn('things.id', ['a', 'b"', 'z', 'c\0']))).toEqual(['a', 'b"']);
      expect(await ids(dialect.isIn('small', [5, 6]))).toEqual(['a']);
      expect(await ids(dialect.isIn('id', []))).toEqual([]);
    });

    it('reads JSON as text, and searches its fields whatever their keys', async () => {
      const fields = { 'a."b[0]\'\\': 'Odd', n: 12.5, whole: 3, digits: '12', yes: true, none: null, '0': 'zero' };
      await fill([thing('a', { doc: JSON.stringify(fields) })]);
      const [{ doc }] = await select(sql`select doc from things`);
      expect(JSON.parse(doc)).toEqual(fields);

      const found = [];
      for (const key of ['a."b[0]\'\\', 'n', 'whole', 'digits', 'yes', 'none', '0', 'missing']) {
        const [text, number] = [dialect.jsonText('doc', key), dialect.jsonNumber('doc', key)];
        found.push(Object.values((await select(sql`select ${text} as t, ${number} as n from things`))[0]));
      }
      expect(found).toEqual([
        ['Odd', null],
        ['12.5', 12.5],
        ['3', 3],
        ['12', null],
        ['true', null],
        [null, null],
        ['zero', null],
        [null, null],
      ]);
      expect(await ids(sql`${dialect.jsonNumber('doc', 'n')} > ${9.5}`)).toEqual(['a']);
    });

    it('matches parts of text literally and by case', async () => {
      await fill([thing('a', { doc: '{"t":"50%_Off"}' }), thing('b', { doc: '{"t":"50 x off"}' }), thing('c')]);
      const text = dialect.jsonText('doc', 't');
      expect(await ids(dialect.contains(text, '%_'))).toEqual(['a']);
      expect(await ids(dialect.contains(text, 'off'))).toEqual(['b']);
    });

    it('hides a transaction from others, and rolls it back with its own error', async () => {
      await fill([]);
      let outside: Promise<string[]> | undefined;
      const failing = database.bulk.transaction().execute(async (transaction) => {
        await sql`insert into things (id) values ('a')`.execute(transaction);
        outside = ids(sql`true`);
        await sql`insert into things (id) values ('a')`.execute(transaction);
      });
      const error = await failing.catch((caught) => caught);
      expect(error.message).toMatch(/unique/i);
      expect(isUnavailable(error)).toBe(false);
      expect(await outside).toEqual([]);
      expect(await ids(sql`true`)).toEqual([]);
    });

    it('answers more distinct statements than it keeps prepared', async () => {
      for (let n = 0; n < 700; n++) {
        expect(await select(sql`select ${sql.literal(n)} + cast(${1} as integer) as n`)).toEqual([{ n: n + 1 }]);
      }
    });

    it('undoes a failed migration, runs each other one once, and then refuses an older release', async () => {
      const createMore = async (db: Sql) => void (await sql`create table more (id integer)`.execute(db));
      const failing = (db: Sql) => createMore(db).then(() => Promise.reject(new Error('half done')));
      await expect(migrate(database, { '001': createThings, '002': failing })).rejects.toThrow('half done');
      await migrate(database, { '001': createThings, '002': createMore });
      await migrate(database, { '001': createThings, '002': createMore });
      await expect(migrate(database, { '001': createThings })).rejects.toThrow(/newer release.*002/);
    });
  });
}

describeDatabase('SQLite', scratchSqlite);
if (servicesWanted()) describeDatabase('PostgreSQL', scratchPostgres);
