import { chunks } from '../../src/platform/collections';
import { Client } from '../support/client';

export type Channel = 'EMAIL' | 'SMS';

/** A different address for each number below 8,000,000. Only simulators ever see them. */
export const addressOf = (channel: Channel, number: number) =>
  channel === 'EMAIL' ? `person${number}@example.com` : `+1202${2_000_000 + number}`;

export const recipientOf = (number: number) => `person-${number}`;

export async function addRecipients({ graphql }: Client, count: number) {
  const people = [...Array(count).keys()].map((number) => ({
    id: recipientOf(number),
    email: addressOf('EMAIL', number),
    phone: addressOf('SMS', number),
  }));
  for (const input of chunks(people, 1000)) {
    const { upsertRecipients } = await graphql(
      'mutation($input: [RecipientInput!]!) { upsertRecipients(input: $input) { rejected { message } } }',
      { input },
    );
    if (upsertRecipients.rejected.length > 0) throw new Error(upsertRecipients.rejected[0].message);
  }
}

/** Its id is its category. */
export async function addTemplate({ graphql }: Client, category: string) {
  const contents = [
    { channel: 'EMAIL', subject: category, body: `A ${category} message.` },
    { channel: 'SMS', body: `A ${category} message.` },
  ];
  await graphql('mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }', {
    input: { id: category, category, contents },
  });
}

/** A marketing campaign to everyone, which failures do not pause. Gives the job's id. */
export async function launchCampaign({ graphql }: Client, channel: Channel, ratePerSecond?: number): Promise<string> {
  const input = { campaignId: 'sale', templateId: 'marketing', channels: [channel], filter: [], autoPause: false };
  const { launchCampaign: job } = await graphql(
    'mutation($input: CampaignInput!) { launchCampaign(input: $input) { id } }',
    { input: { ...input, ratePerSecond } },
  );
  return job.id;
}

export async function readJob({ graphql }: Client, id: string) {
  const counts = 'scanned enqueued skippedDuplicate queued deferred sent failed skipped digested expired cancelled';
  const query = `query($id: ID!) { job(id: $id) { status ${counts} reasons { status reason count } } }`;
  return (await graphql(query, { id })).job;
}

export const SEND = 'mutation($input: SendInput!) { sendNotification(input: $input) { notificationId duplicate } }';

/** A single send that has an address, a recipient and an idempotency key of its own. */
export const singleOf = (number: number, templateId = 'transactional', channel: Channel = 'SMS') => ({
  templateId,
  channel,
  recipientId: recipientOf(number),
  to: addressOf(channel, number),
  idempotencyKey: `key-${number}`,
});
