import { strict as assert } from 'node:assert';
import { sign } from 'node:crypto';
import { jobWhen } from '../campaigns';
import { emailOf } from '../messages';
import { describe, duration } from '../report';
import { System } from '../system';
import { fromClients, nowMs } from '../timing';

const EVENTS_PER_POST = 1000;
const POSTS_AT_ONCE = 10;

function signed({ webhookKey }: System, notifications: { id: string; recipientId: string }[]) {
  const timestamp = Math.floor(Date.now() / 1000);
  const events = notifications.map(({ id, recipientId }) => ({
    event: 'delivered',
    email: emailOf(Number(recipientId.slice(1))),
    timestamp,
    sg_event_id: `delivered-${id}`,
    notification_id: id,
  }));
  const body = JSON.stringify(events);
  const signature = sign('sha256', Buffer.from(timestamp + body), webhookKey).toString('base64');
  const headers = {
    'content-type': 'application/json',
    'x-twilio-email-event-webhook-timestamp': String(timestamp),
    'x-twilio-email-event-webhook-signature': signature,
  };
  return { body, headers };
}

/** Signs SendGrid's reports that `count` mails of a job were delivered, and gives the function that posts them. */
export async function prepareWebhooks(system: System, jobId: string, count: number) {
  const query = `query($jobId: ID!, $first: Int, $after: String) {
    notifications(filter: { jobId: $jobId }, first: $first, after: $after) {
      nodes { id recipientId } pageInfo { endCursor } } }`;
  const posts: ReturnType<typeof signed>[] = [];
  for (let left = count, after = null; left > 0; left -= EVENTS_PER_POST) {
    const first = Math.min(left, EVENTS_PER_POST);
    const { nodes, pageInfo }: any = await system.ask(query, { jobId, first, after });
    assert.equal(nodes.length, first);
    posts.push(signed(system, nodes));
    after = pageInfo.endCursor;
  }

  return async () => {
    const startedMs = nowMs();
    await fromClients(POSTS_AT_ONCE, posts.length, async (at) => {
      const { status, text } = await system.request('/webhooks/sendgrid', posts[at].body, posts[at].headers);
      assert.equal(status, 200, text);
    });
    const answered = describe({ count, elapsedMs: nowMs() - startedMs });
    await jobWhen(system, jobId, ({ delivered }) => delivered === count);
    return `${answered}; all counted by the job after ${duration(nowMs() - startedMs)}`;
  };
}
