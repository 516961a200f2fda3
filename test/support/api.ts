import { Client } from './client';
import { eventually } from './wait';

export const JOB_FIELDS = `id campaignId status estimatedRecipients scanned enqueued skippedDuplicate queued deferred sent failed
  skipped digested expired cancelled delivered bounced finishedAt pauseReason reasons { status reason count }`;
const NOTIFICATION_FIELDS = 'id recipientId channel priority status reason templateVersion provider attempts dueAt';

export const phoneOf = (index: number) => `+1303${2000000 + index}`;
export const person = (index: number, more: object = {}) => ({
  id: `u${String(index).padStart(7, '0')}`,
  name: `Person ${index}`,
  email: `person${index}@example.com`,
  phone: phoneOf(index),
  ...more,
});
export const people = (count: number, more: (index: number) => object = () => ({})) =>
  Array.from({ length: count }, (_, index) => person(index, more(index)));

/** The operations that scenarios are made of. */
export function apiOf({ graphql }: Pick<Client, 'graphql'>) {
  const one = async (...request: Parameters<Client['graphql']>) => Object.values<any>(await graphql(...request))[0];
  const job = (id: string) => one(`query($id: ID!) { job(id: $id) { ${JOB_FIELDS} } }`, { id });
  const notification = (id: string) =>
    one(`query($id: ID!) { notification(id: $id) { ${NOTIFICATION_FIELDS} } }`, { id });
  const until = <T>(read: () => Promise<T>, holds: (value: T) => boolean) =>
    eventually(async () => {
      const value = await read();
      if (!holds(value)) throw new Error(`Still ${JSON.stringify(value)}, waiting for ${holds}`);
      return value;
    });

  return {
    one,
    job,
    notification,
    /** By default it greets by name on every channel. */
    template: (id: string, category: string, more: object = {}, verb = 'create') =>
      one(`mutation($input: TemplateInput!) { ${verb}Template(input: $input) { id version } }`, {
        input: {
          id,
          category,
          contents: [
            { channel: 'EMAIL', subject: 'Hello', body: 'Hello {{user.name}}' },
            { channel: 'SMS', body: 'Hello {{user.name}}' },
            { channel: 'PUSH', subject: 'Hello', body: 'Hello {{user.name}}' },
          ],
          ...more,
        },
      }),
    async upsert(recipients: object[]) {
      for (let start = 0; start < recipients.length; start += 1000) {
        const query =
          'mutation($input: [RecipientInput!]!) { upsertRecipients(input: $input) { rejected { message } } }';
        const { rejected } = await one(query, { input: recipients.slice(start, start + 1000) });
        if (rejected.length > 0) throw new Error(rejected[0].message);
      }
    },
    prefer: (recipientId: string, enabled: boolean, scope: object = {}) =>
      one(
        `mutation($recipientId: ID!, $enabled: Boolean!, $category: ID, $channel: Channel, $evidence: EvidenceInput) {
          setPreference(recipientId: $recipientId, enabled: $enabled, category: $category, channel: $channel, evidence: $evidence) { id } }`,
        { recipientId, enabled, ...scope },
      ),
    registerDevice: (id: string, platform: string, token: string) =>
      one(
        'mutation($id: ID!, $platform: Platform!, $token: String!) { registerDevice(recipientId: $id, platform: $platform, token: $token) { id } }',
        { id, platform, token },
      ),
    /** Gives the notification's id. */
    send: async (templateId: string, recipientId: string, channel: string, more: object = {}): Promise<string> => {
      const input = { templateId, recipientId, channel, ...more };
      return (
        await one('mutation($input: SendInput!) { sendNotification(input: $input) { notificationId } }', { input })
      ).notificationId;
    },
    sendMany: (input: object[]) =>
      one(
        'mutation($input: [SendInput!]!) { sendNotifications(input: $input) { receipt { notificationId duplicate } rejection { index code message } } }',
        { input },
      ),
    launch: (templateId: string, channels: string[], more: object = {}) =>
      one(`mutation($input: CampaignInput!) { launchCampaign(input: $input) { ${JOB_FIELDS} } }`, {
        input: { campaignId: templateId, templateId, channels, filter: [], ...more },
      }),
    control: (verb: 'pause' | 'resume' | 'cancel', id: string) =>
      one(`mutation($id: ID!) { ${verb}Job(id: $id) { ${JOB_FIELDS} } }`, { id }),
    replay: (filter: object, dryRun = false) =>
      one(
        'mutation($filter: DeadLetterFilter!, $dryRun: Boolean!) { replayDeadLetters(filter: $filter, dryRun: $dryRun) }',
        { filter, dryRun },
      ),
    async history(id: string, first = 1000) {
      const entries: any[] = [];
      for (let after = null; ; ) {
        const { nodes, pageInfo }: any = await one(
          `query($id: ID!, $first: Int, $after: String) { history(recipientId: $id, first: $first, after: $after) {
            nodes { type at actor notificationId details } pageInfo { hasNextPage endCursor } } }`,
          { id, first, after },
        );
        entries.push(...nodes);
        if (!pageInfo.hasNextPage) return entries;
        after = pageInfo.endCursor;
      }
    },
    jobWhen: (id: string, holds: (job: any) => boolean) => until(() => job(id), holds),
    finished: (id: string) =>
      until(
        () => job(id),
        ({ finishedAt }) => finishedAt !== null,
      ),
    /** Waits for a status. */
    becomes: (id: string, status: string) =>
      until(
        () => notification(id),
        (found) => found.status === status,
      ),
  };
}
