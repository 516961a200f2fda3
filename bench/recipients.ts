import { strict as assert } from 'node:assert';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { filterOf, recipientOf } from './messages';
import { System } from './system';
import { fromClients } from './timing';

const PAGE = 1000;

const pageOf = (from: number, end: number) =>
  Array.from({ length: Math.min(PAGE, end - from) }, (_, at) => recipientOf(from + at));

/** Adds those who are missing from the first `count`. */
export async function ensureRecipients(system: System, count: number) {
  const from = system.recipients;
  if (count <= from) return;
  await fromClients(2, Math.ceil((count - from) / PAGE), async (page) => {
    const { rejected } = await system.ask(
      'mutation($input: [RecipientInput!]!) { upsertRecipients(input: $input) { rejected { message } } }',
      { input: pageOf(from + page * PAGE, count) },
    );
    assert.deepEqual(rejected, []);
  });
  system.recipients = count;
  await system.settle();
}

export async function checkAudience(system: System, step: number) {
  const query = 'query($filter: [Condition!]!) { audienceCount(filter: $filter) { total withoutEmail } }';
  const { total } = await system.ask(query, { filter: filterOf(step) });
  assert.equal(total, Math.ceil(system.recipients / step));
}

/** Writes a CSV of `count` more recipients, and gives the function that imports it through the command line. */
export async function prepareImport(system: System, count: number) {
  const file = join(system.folder, 'recipients.csv');
  const end = system.recipients + count;
  function* lines() {
    yield 'id,name,email,phone,tier,cohort\n';
    for (let from = system.recipients; from < end; from += PAGE) {
      const rows = pageOf(from, end).map(({ attributes, ...profile }) => Object.values({ ...profile, ...attributes }));
      yield `${rows.join('\n')}\n`;
    }
  }
  await pipeline(lines, createWriteStream(file));
  return async () => {
    await system.runCommand('import', file, '--map', 'cohort=attributes.cohort:number');
    system.recipients = end;
  };
}
