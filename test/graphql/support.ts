import { once } from 'node:events';
import WebSocket from 'ws';
import { ALL_EVENTS } from '../../src/domain/events';
import { START } from '../../src/platform/log/event-log';
import { Tidings } from '../support/app';
import { eventually } from '../support/wait';

export const SEND = 'mutation ($input: SendInput!) { sendNotification(input: $input) { notificationId duplicate } }';
export const UPSERT =
  'mutation ($input: [RecipientInput!]!) { upsertRecipients(input: $input) { upserted rejected { index code } } }';

/** The template `hello`, whose `code` is secret, and the recipients `ada` and `bob`. */
export async function seed({ graphql }: Tidings) {
  await graphql(`
    mutation {
      createTemplate(
        input: {
          id: "hello"
          category: "chat"
          variables: [{ name: "code", required: false, secret: true }]
          contents: [{ channel: EMAIL, subject: "Hi", body: "Hello {{code}}" }, { channel: SMS, body: "Hello" }]
        }
      ) {
        id
      }
    }
  `);
  const input = ['ada', 'bob'].map((id) => ({ id, name: id, email: `${id}@example.com`, attributes: { plan: 'pro' } }));
  await graphql(UPSERT, { input });
}

export async function createKey({ graphql }: Tidings, role: string, ratePerSecond?: number) {
  const query = `mutation ($role: Role!, $ratePerSecond: Int) {
    createApiKey(name: "test", role: $role, ratePerSecond: $ratePerSecond) { id secret } }`;
  return (await graphql(query, { role, ratePerSecond })).createApiKey as { id: string; secret: string };
}

export async function issueToken({ graphql, adminKey }: Tidings, id: string, key = adminKey): Promise<string> {
  return (await graphql('mutation ($id: ID!) { issueRecipientToken(recipientId: $id) }', { id }, key))
    .issueRecipientToken;
}

/** A job that starts a day from now. */
export async function scheduleJob({ graphql, clock }: Tidings, campaignId: string): Promise<string> {
  const sendAt = new Date(clock.now() + 86_400_000).toISOString();
  const input = { campaignId, templateId: 'hello', channels: ['EMAIL'], filter: [], sendAt };
  return (await graphql('mutation ($input: CampaignInput!) { launchCampaign(input: $input) { id } }', { input }))
    .launchCampaign.id;
}

export const codeOf = (answer: any): string | undefined => answer.errors?.[0].extensions.code;

export const headOfLog = ({ service }: Tidings) => service.log.latest(ALL_EVENTS, START);

/** The tables that the server starts a `select` from, on its urgent connections, while `work` runs. */
export async function tablesReadBy({ service }: Tidings, work: () => Promise<unknown>) {
  const sql: any = service.database.urgent;
  const selectFrom = sql.selectFrom.bind(sql);
  const tables: string[] = [];
  sql.selectFrom = (table: string) => (tables.push(table), selectFrom(table));
  await work().finally(() => delete sql.selectFrom);
  return tables;
}

/** Speaks graphql-ws by hand. With a key, it waits until the server has accepted or refused it. */
export async function rawSocket(url: string, key?: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  const messages: any[] = [];
  const closed = new Promise<{ code: number; reason: string }>((resolve) =>
    socket.once('close', (code, reason) => resolve({ code, reason: String(reason) })),
  );
  socket.on('message', (data) => messages.push(JSON.parse(String(data)))).on('error', () => undefined);
  await once(socket, 'open');
  const send = (message: object) => socket.send(JSON.stringify(message));
  if (key !== undefined) {
    send({ type: 'connection_init', payload: { authorization: `Bearer ${key}` } });
    await Promise.race([once(socket, 'message'), closed]);
  }
  const start = (id: string, query: string, variables?: object) =>
    send({ type: 'subscribe', id, payload: { query, variables } });
  let asked = 0;
  return {
    socket,
    messages,
    closed,
    send,
    start,
    /** The first answer to an operation, as it would be over HTTP. */
    async ask(query: string, variables?: object) {
      const id = `asked-${(asked += 1)}`;
      start(id, query, variables);
      const { type, payload } = await eventually(() => messages.find((message) => message.id === id));
      return type === 'error' ? { errors: payload } : payload;
    },
  };
}
