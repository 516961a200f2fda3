import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { pipeline } from 'node:stream/promises';
import { SingleBar } from 'cli-progress';
import { DAY_MS } from '../domain/vocabulary';
import { pause } from '../platform/clock';
import { AUDIT_FORMATS } from './audit-formats';
import { historyOf } from './audit-run';
import { Client, ClientFailure, ServerAccess } from './client';
import { generateRecipients, LAYOUT, recipientId, TEMPLATES } from './demo-data';
import { importFile } from './import';

export interface Stage extends ServerAccess {
  client: Client;
  folder: string;
  say(line?: string): void;
  /** Nothing is drawn on it unless it is a terminal. */
  progress: NodeJS.WritableStream;
}

const FEATURED = recipientId(0);
const SEND = 'mutation ($input: SendInput!) { sendNotification(input: $input) { notificationId } }';
const LAUNCH = 'mutation ($input: CampaignInput!) { job: launchCampaign(input: $input) { id estimatedRecipients } }';

const figure = (amount: number): string => amount.toLocaleString('en-US');
const secondsSince = (startMs: number): string => `${((performance.now() - startMs) / 1000).toFixed(1)} s`;

async function withBar<Result>(
  { progress }: Stage,
  total: number,
  work: (bar: SingleBar) => Promise<Result>,
): Promise<Result> {
  const format = '   [{bar}] {percentage}% | {value} of {total}';
  const bar = new SingleBar({ stream: progress, format, clearOnComplete: true, linewrap: true, barsize: 30 });
  bar.start(total, 0);
  return work(bar).finally(() => bar.stop());
}

export async function importRecipients(stage: Stage, count: number): Promise<void> {
  const { url, apiKey, folder, say } = stage;
  say(`1. Importing ${figure(count)} generated recipients`);
  const file = join(folder, 'recipients.jsonl');
  await pipeline(generateRecipients(count), createWriteStream(file));
  const startMs = performance.now();
  const { imported, rejected } = await withBar(stage, count, (bar) =>
    importFile({ url, apiKey, file, onLine: (line) => line.type === 'progress' && bar.update(line.rows) }),
  );
  say(`   ${figure(imported)} imported and ${figure(rejected)} rejected in ${secondsSince(startMs)}`);
}

export async function createTemplates({ client }: Stage): Promise<void> {
  await client.request('mutation ($input: LayoutInput!) { saveLayout(input: $input) { id } }', { input: LAYOUT });
  for (const input of TEMPLATES) {
    await client.request('mutation ($input: TemplateInput!) { createTemplate(input: $input) { id } }', { input });
  }
}

interface Looked {
  notification: { status: string; message: { to: string[]; content: { text: string } } | null };
}

export async function sendCode({ client, say }: Stage): Promise<void> {
  say(`2. Sending ${FEATURED} a sign-in code by SMS`);
  const input = { templateId: 'login_code', recipientId: FEATURED, channel: 'SMS', variables: { code: '493817' } };
  const { sendNotification } = await client.request<{ sendNotification: { notificationId: string } }>(SEND, { input });
  const query =
    'query ($notificationId: ID!) { notification(id: $notificationId) { status message { to content { text } } } }';
  for (; ; await pause(20)) {
    const { status, message } = (await client.request<Looked>(query, sendNotification)).notification;
    if (status === 'QUEUED') continue;
    if (status !== 'SENT' || !message) throw new ClientFailure(`The code was not sent: it is ${status}.`);
    return say(`   Sent to ${message.to[0]}: "${message.content.text}" (the code is secret, so no query shows it)`);
  }
}

interface Progress extends Record<'enqueued' | 'queued' | 'deferred' | 'sent' | 'skipped' | 'failed', number> {
  status: string;
  reasons: { status: string; reason: string; count: number }[];
}

export async function runCampaign(stage: Stage): Promise<void> {
  const { client, say } = stage;
  const input = {
    campaignId: 'shared-boards',
    templateId: 'feature_news',
    channels: ['EMAIL', 'SMS'],
    filter: [{ attribute: 'plan', op: 'IN', value: ['pro', 'team'] }],
    variables: { feature: 'Shared boards' },
  };
  const startMs = performance.now();
  const { job } = await client.request<{ job: { id: string; estimatedRecipients: number } }>(LAUNCH, { input });
  say(`3. Running a campaign by email and SMS to the ${figure(job.estimatedRecipients)} on a paid plan`);

  const subscription = `subscription ($id: ID!) {
    jobProgress(id: $id) { status enqueued queued deferred sent skipped failed reasons { status reason count } }
  }`;
  let last: Progress | undefined;
  await withBar(stage, job.estimatedRecipients * input.channels.length, (bar) =>
    client.subscribe<{ jobProgress: Progress }>(subscription, { id: job.id }, ({ jobProgress }) => {
      last = jobProgress;
      bar.update(last.enqueued - last.queued - last.deferred);
    }),
  );
  if (last?.status !== 'COMPLETED') throw new ClientFailure(`The campaign did not complete: it is ${last?.status}.`);
  say(
    `   Completed in ${secondsSince(startMs)}: ${figure(last.sent)} sent, ${figure(last.skipped)} skipped, ${figure(
      last.failed,
    )} failed`,
  );
  for (const { status, reason, count } of last.reasons)
    say(`${figure(count).padStart(9)} ${status.toLowerCase()}: ${reason}`);
}

export async function printHistory({ client, say }: Stage): Promise<void> {
  say(`4. The history of ${FEATURED}, as "tidings audit ${FEATURED}" prints it`);
  for await (const entry of historyOf(client, FEATURED)) say(`   ${AUDIT_FORMATS.timeline.line(entry).trimEnd()}`);
}

/** So that each page of the console has something to show. */
export async function furnish({ client }: Stage): Promise<void> {
  await client.request(
    `mutation ($id: ID!) {
      registerDevice(recipientId: $id, platform: FCM, token: "demo-device") { id }
      setQuietHours(recipientId: "${recipientId(1)}", window: { start: "22:00", end: "07:00" }) { id }
      addSuppressions(input: [{ channel: EMAIL, address: "${recipientId(
        9,
      )}@example.com", note: "Asked by phone" }]) { upserted }
      backend: createApiKey(name: "backend", role: SENDER) { id }
      compliance: createApiKey(name: "compliance", role: AUDITOR) { id }
    }`,
    { id: FEATURED },
  );
  for (const channel of ['PUSH', 'EMAIL']) {
    const input = { templateId: 'order_shipped', recipientId: FEATURED, channel, variables: { order: 'A-1042' } };
    await client.request(SEND, { input });
  }
  const offer = { templateId: 'upgrade_offer', channels: ['EMAIL'], filter: [{ attribute: 'plan', value: 'free' }] };
  const tomorrow = new Date(Date.now() + DAY_MS).toISOString();
  await client.request(LAUNCH, { input: { ...offer, campaignId: 'offer-reminder', sendAt: tomorrow } });
  await client.request(LAUNCH, { input: { ...offer, campaignId: 'upgrade-offer', ratePerSecond: 5 } });
}
