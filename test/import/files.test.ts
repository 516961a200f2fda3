import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/domain/limits';
import { memoryTarget, numberedRows, upload } from './support';

const CLEAN = 'id,email,name,plan,seats\nu1,ann@example.com,Zoë,pro,3\nu2,bob@example.com,Bob,free,1\n';
const PROFILES = {
  u1: { email: 'ann@example.com', name: 'Zoë', attributes: { plan: 'pro', seats: 3 } },
  u2: { email: 'bob@example.com', name: 'Bob', attributes: { plan: 'free', seats: 1 } },
};
const linesOf = (rejected: { line: number }[]) => rejected.map(({ line }) => line);

describe('CSV', () => {
  it.each([
    ['nothing odd', CLEAN],
    ['tabs', CLEAN.replace(/,/g, '\t')],
    ['a sep= line', `sep=|\n${CLEAN.replace(/,/g, '|')}`],
    ['old Mac line ends', CLEAN.replace(/\n/g, '\r')],
    ['no last line end', CLEAN.trimEnd()],
    ['every cell quoted and spaced', CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
    ['trailing separators', CLEAN.replace(/\n/g, ',\n')],
    ['upper-case headers', CLEAN.replace(/.*/, (header) => header.toUpperCase())],
    ['notes above the header', `Customers, June\nID,4711\nEmail,sales@example.com\n\n${CLEAN}`],
  ])('reads a file with %s', async (_, file) => {
    const { profiles, last } = await upload(file);
    expect(profiles).toEqual(PROFILES);
    expect(last).toMatchObject({ type: 'done', rows: 2, imported: 2, rejected: 0 });
  });

  it('loads the good rows of an Excel file and names the line of the bad one', async () => {
    const { profiles, rejected, lines, last } = await upload(
      '\uFEFFCustomers;;;;\r\n\r\nID;E-Mail;Name;Plan;Seats\r\nu1;ann@example.com;Zoë;pro;3\r\n;;;;\r\n' +
        'u3;not-an-address;Cy;pro;2\r\n\r\nu2;bob@example.com;Bob;free;1\r\n',
    );
    expect(profiles).toEqual(PROFILES);
    expect(lines[0].columns[1]).toEqual({ header: 'E-Mail', field: 'email' });
    expect(rejected).toMatchObject([{ line: 6, code: 'INVALID_ADDRESS' }]);
    expect(last).toEqual({
      type: 'done',
      rows: 3,
      imported: 2,
      rejected: 1,
      unlisted: 0,
      suppressed: 0,
      dryRun: false,
    });
  });

  it('loses only the row with a broken quote, the wrong number of cells or no id', async () => {
    const { profiles, rejected } = await upload(
      'id,bio\nu1,"two\r\nlines"\nu2,"open\nu3,a 5 disk\nu4,"a, b"\nu5,a,b\nu6\n,x\nu7,Bo "B" Li\nu8,"open\nu9,end\nTotal,9',
    );
    expect(linesOf(rejected)).toEqual([4, 7, 8, 9, 11, 13]);
    expect(Object.entries(profiles).map(([id, { attributes }]) => [id, attributes.bio])).toEqual([
      ['u1', 'two\nlines'],
      ['u3', 'a 5 disk'],
      ['u4', 'a, b'],
      ['u7', 'Bo "B" Li'],
      ['u9', 'end'],
    ]);
  });

  it('gives up on an open quote or a long line at the size limit, and reads on', async () => {
    const long = `big,${'x'.repeat(3 * LIMITS.importRecordCharacters)}`;
    const { rejected, last } = await upload(`id,email\nopen,"a\n${numberedRows(8000)}${long}\nlast,z@example.com`);
    expect(rejected).toMatchObject([{ line: 2 }, { line: 8003, code: 'LIMIT_EXCEEDED' }]);
    expect(last.imported).toBe(8001);
  });

  it('reports a person who was sorted above the header', async () => {
    const { rejected } = await upload('a1,ann@example.com\nid,email\nu1,bob@example.com');
    expect(rejected).toMatchObject([{ line: 1, message: expect.stringContaining('above the header') }]);
  });

  it('reports undecodable bytes until the encoding is named', async () => {
    const wrong = await upload(Buffer.from(CLEAN, 'latin1'));
    expect(wrong.rejected).toMatchObject([{ line: 2, message: expect.stringContaining('--encoding') }]);
    expect(Object.keys(wrong.profiles)).toEqual(['u2']);
    expect((await upload(Buffer.from(CLEAN, 'latin1'), 'encoding=windows-1252')).profiles).toEqual(PROFILES);

    const wide = Buffer.from(`\uFEFF${CLEAN}`, 'utf16le');
    expect((await upload(wide)).last).toMatchObject({ type: 'error', message: expect.stringContaining('utf-16le') });
    expect((await upload(wide, 'encoding=utf-16le')).profiles).toEqual(PROFILES);
  });

  it('leaves stored values alone where a cell is empty', async () => {
    const store = memoryTarget();
    await upload(CLEAN, '', store);
    await upload('id,email,name,plan,seats\nu1,, ,NULL,4\n', '', store);
    expect(store.profiles.u1).toEqual({ ...PROFILES.u1, attributes: { plan: 'pro', seats: 4 } });
  });

  it('reads national phone numbers only when given their country', async () => {
    const file = "id,Mobile\nu1,07911 123456\nu2,'+1 202 555 0100\nu3,0033 6 12 34 56 78\nu4,4.47911E+11\n";
    expect((await upload(file)).rejected).toMatchObject([
      { line: 2, message: expect.stringContaining('--country') },
      { line: 5, message: expect.stringContaining('lost digits') },
    ]);
    const { profiles } = await upload(file, 'country=gb');
    expect(Object.values(profiles).map(({ phone }) => phone)).toEqual([
      '+447911123456',
      '+12025550100',
      '+33612345678',
    ]);
  });

  it('follows mappings, which win over what a header suggests', async () => {
    const { profiles } = await upload(
      'ID,Customer No,Ref,Secret,Signup Date,lastSeen\n7,0042,12,x,2022-03-01,4',
      'map=customer no=id&map=Ref=:text&map=Secret=ignore',
    );
    const attributes = { id: '7', ref: '12', signup_date: '2022-03-01', lastSeen: 4 };
    expect(profiles).toEqual({ '0042': { attributes } });
  });

  it.each([
    ['email,name\na@example.com,A', '', /--map "COLUMN=id".*"email", "name"/],
    ['email,name\na@example.com,A', 'map=email=id', /must not be addresses/],
    ['user_id,customer_id\n1,2', '', /both stand for id/],
    ['id,plan,Plan\n1,a,b', '', /both stand for attributes.plan/],
    [CLEAN, 'map=Typo=unsubscribed', /no column "Typo"/],
    [CLEAN, 'map=plan=tier', /"tier" is not a field/],
    [CLEAN, 'dryrun=true', /Unknown option "dryrun"/],
    [CLEAN, 'dryRun=1', /dryRun/],
    [CLEAN, 'country=UK', /two-letter country code/],
    [CLEAN, 'encoding=klingon', /encoding/],
    [CLEAN, 'format=jsonl', /Line 1: The line is not one whole JSON object/],
    ['{"id":"u1"}', '', /looks like JSON/],
    ['[{"id":"u1"}]', 'format=jsonl', /JSON array/],
    ['{"email":"a@example.com"}', 'format=jsonl', /No column holds the recipient id/],
    ['\n\n', '', /empty/],
  ])('refuses %j with %j before storing anything', async (file, query, message) => {
    const { status, lines, profiles } = await upload(file, query);
    expect({ status, profiles }).toEqual({ status: 400, profiles: {} });
    expect(lines).toEqual([{ type: 'error', code: 'INVALID_INPUT', message: expect.stringMatching(message) }]);
  });

  it('refuses too many columns', async () => {
    const { status, last } = await upload(`id${',c'.repeat(LIMITS.importColumns)}\n`);
    expect([status, last.code]).toEqual([413, 'LIMIT_EXCEEDED']);
  });
});

describe('JSON Lines', () => {
  it('keeps JSON types and long ids, and reports bad lines', async () => {
    const { profiles, rejected } = await upload(
      [
        '\uFEFF{"id":12345678901234567890,"E-Mail":"a@example.com","zip":"123","attributes":{"a":{"b":[1]},"n":2}}',
        '',
        '{"id":"u2",',
        '{"id":"u3","name":{"first":"A"}}',
        '{"name":"Nobody"}',
        '{"userId":7,"vip":true,"count":"12","joined":"2022-03-01 10:00:00"}',
      ].join('\r\n'),
      'format=jsonl',
    );
    expect(linesOf(rejected)).toEqual([3, 4, 5]);
    expect(profiles).toEqual({
      '12345678901234567890': { email: 'a@example.com', attributes: { zip: '123', a: { b: [1] }, n: 2 } },
      7: { attributes: { vip: true, count: '12', joined: '2022-03-01T10:00:00' } },
    });
  });

  it('clears a value with null but not with empty text', async () => {
    const store = memoryTarget();
    await upload(CLEAN, '', store);
    await upload('{"id":"u1","name":null,"email":"","plan":null}', 'format=jsonl', store);
    expect(store.profiles.u1).toEqual({ email: 'ann@example.com', attributes: { seats: 3 } });
  });
});
