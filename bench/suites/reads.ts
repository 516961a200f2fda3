import { strict as assert } from 'node:assert';
import { idOf } from '../messages';
import { describeLatencies } from '../report';
import { System } from '../system';
import { sample } from '../timing';

const SAMPLES = 100;

/** Spreads the samples over the whole table, so that no cache answers them. */
const someone = (system: System, at: number) => idOf(Math.floor((at * system.recipients) / SAMPLES));

export async function timeHistory(system: System) {
  const query = 'query($id: ID!) { history(recipientId: $id) { nodes { type at actor notificationId details } } }';
  const read = async (at: number) => {
    const { nodes } = await system.ask(query, { id: someone(system, at) });
    assert(nodes.length > 0, 'A history is empty.');
  };
  return `first page: ${describeLatencies(await sample(SAMPLES, read))}`;
}

export async function timeRecipientPages(system: System) {
  const query = `query($after: String) { recipients(first: 50, after: $after) {
    nodes { id name email phone attributes } pageInfo { hasNextPage endCursor } } }`;
  let after: string | undefined;
  const pages = await sample(SAMPLES, async () => {
    const { nodes, pageInfo } = await system.ask(query, { after });
    assert(nodes.length > 0, 'A page of recipients is empty.');
    after = pageInfo.hasNextPage ? pageInfo.endCursor : undefined;
  });
  return `pages of 50: ${describeLatencies(pages)}`;
}
