import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WebhookRequest } from '../../src/dispatch/providers/provider';
import { LIMITS } from '../../src/domain/limits';
import { Receipt } from '../../src/domain/message';
import { Refusal } from '../../src/domain/refusal';
import { startSes, WEBHOOK_SECRET } from '../simulators';
import { jsonWebhook } from '../simulators/http-simulator';
import { signMailgun } from '../simulators/mailgun';
import { signMessageBird } from '../simulators/messagebird';
import { signResend } from '../simulators/resend';
import { signSendGrid } from '../simulators/sendgrid';
import { signTwilio } from '../simulators/twilio';
import { Type, useProviders, WEBHOOK_URL } from './harness';

const { start, create, onClose } = useProviders();

const SMS_KINDS = ['DELIVERED', 'HARD_BOUNCE', 'SOFT_BOUNCE'] as const;
const EMAIL_KINDS = [...SMS_KINDS, 'COMPLAINT'] as const;
const UNAUTHENTICATED = { code: 'UNAUTHENTICATED' };

const textFields = (value: any): Record<string, string> =>
  Object.fromEntries(
    Object.entries(Object(value)).map(([name, item]) => [name, String(JSON.stringify(item)).replace(/"/g, '')]),
  );
const json = ({ body }: WebhookRequest) => JSON.parse(body.toString());
const form = (text: string | Buffer) => Object.fromEntries(new URLSearchParams(text.toString()));
const withSecret = (payload: unknown) => jsonWebhook(payload, `secret=${WEBHOOK_SECRET}`);

interface Hooks {
  kinds: readonly Receipt['kind'][];
  /** The field without which nothing can be verified. */
  key?: string;
  /** Takes the payload out of a request, and puts any payload in a genuine one. */
  open(request: WebhookRequest): unknown;
  sign(payload: any, simulator: any): WebhookRequest;
}

const HOOKS: Partial<Record<Type, Hooks>> = {
  sendgrid: {
    kinds: EMAIL_KINDS,
    key: 'webhookPublicKey',
    open: json,
    sign: (any) => signSendGrid(JSON.stringify(any)),
  },
  ses: {
    kinds: EMAIL_KINDS,
    key: 'topicArns',
    open: (request) => JSON.parse(json(request).Message),
    sign: (any, simulator) => simulator.signSns({ Message: JSON.stringify(any) }, '2'),
  },
  mailgun: {
    kinds: EMAIL_KINDS,
    key: 'webhookSigningKey',
    open: (request) => json(request)['event-data'],
    sign: (any) => signMailgun(any),
  },
  resend: { kinds: EMAIL_KINDS, key: 'webhookSigningKey', open: json, sign: signResend },
  twilio: { kinds: SMS_KINDS, open: ({ body }) => form(body), sign: (any) => signTwilio(WEBHOOK_URL, textFields(any)) },
  messagebird: {
    kinds: SMS_KINDS,
    key: 'webhookSigningKey',
    open: ({ query }) => form(query),
    sign: (any) => signMessageBird(WEBHOOK_URL, textFields(any)),
  },
  infobip: { kinds: SMS_KINDS, key: 'webhookSecret', open: json, sign: withSecret },
  msg91: {
    kinds: ['DELIVERED', 'SOFT_BOUNCE'],
    key: 'webhookSecret',
    open: ({ body }) => JSON.parse(form(body).data),
    sign: withSecret,
  },
};

/** Every copy of `value` with one of its parts, at any depth, replaced. */
function withEachPart(value: any, odd: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [odd];
  const deeper = Object.keys(value).flatMap((key) =>
    withEachPart(value[key], odd).map((part) => Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: part })),
  );
  return [odd, ...deeper];
}

for (const [type, { kinds, key, open, sign }] of Object.entries(HOOKS) as [Type, Hooks][]) {
  const afterOneSend = async () => {
    const started = await start(type);
    await started.sendOne();
    const requestFor = (kind: Receipt['kind']) =>
      started.simulator.webhooks!([{ kind, message: started.simulator.accepted[0] }], WEBHOOK_URL)[0];
    return { ...started, requestFor, receive: (request: WebhookRequest) => started.provider.receive!(request) };
  };

  describe(type, () => {
    it('reads each report with our id, under an id of its own that repeats keep', async () => {
      const { message, requestFor, receive } = await afterOneSend();
      const { notificationId, to } = message();
      const ids = new Set();
      for (const kind of kinds) {
        const request = requestFor(kind);
        const receipts = await receive(request);
        expect(receipts).toMatchObject([{ kind, notificationId, ...(kind !== 'DELIVERED' && { address: to }) }]);
        expect(await receive(request)).toEqual(receipts);
        ids.add(receipts[0].id);
      }
      expect(ids.size).toBe(kinds.length);
    });

    it('refuses a request that was changed on the way', async () => {
      const { requestFor, receive } = await afterOneSend();
      const genuine = requestFor('SOFT_BOUNCE');
      // Mailgun does not sign the event, so a change shows only against the first use of the token.
      if (type === 'mailgun') await receive(genuine);
      const change = (text: string) => text.replace(/user0|5550100|simulated-webhook/g, '$&1');
      const changed = { ...genuine, query: change(genuine.query), body: Buffer.from(change(genuine.body.toString())) };
      await expect(receive(changed)).rejects.toMatchObject(UNAUTHENTICATED);
    });

    it('refuses a request with no signature', async () => {
      const { requestFor, receive } = await afterOneSend();
      const { method, query, body } = requestFor('DELIVERED');
      const unsigned = Buffer.from(body.toString().replace(/("signature":")[^"]+/i, '$1'));
      const request = { method, headers: {}, query: query.replace(/secret=.*/, ''), body: unsigned };
      await expect(receive(request)).rejects.toMatchObject(UNAUTHENTICATED);
    });

    it('says what to set when it has nothing to verify with', async () => {
      const { simulator, requestFor } = await afterOneSend();
      const { provider } = await (key ? create({ ...simulator.entry, [key]: undefined }) : create(simulator.entry, {}));
      const refusal = await provider.receive!(requestFor('DELIVERED')).catch((error) => error);
      expect(refusal).toMatchObject(UNAUTHENTICATED);
      expect(refusal.message).toContain(key ?? 'TIDINGS_PUBLIC_URL');
    });

    it('lets nothing but a refusal escape, whatever comes', async () => {
      const { simulator, requestFor, receive } = await afterOneSend();
      const check = async (request: WebhookRequest) => {
        const receipts = await receive(request).catch((error) =>
          error instanceof Refusal ? [] : Promise.reject(error),
        );
        for (const { notificationId, address, occurredAt = 1, detail = '' } of receipts) {
          expect(typeof (notificationId ?? address)).toBe('string');
          expect([Number.isSafeInteger(occurredAt), typeof detail]).toEqual([true, 'string']);
        }
      };
      const genuine = requestFor('HARD_BOUNCE');
      const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom<unknown>({ toString: 1 }, 1e300, '\ud83d'));
      await fc.assert(
        fc.asyncProperty(odd, async (value) => {
          for (const payload of withEachPart(open(genuine), value)) await check(sign(payload, simulator));
        }),
        { seed: 5, numRuns: 25 },
      );
      await fc.assert(
        fc.asyncProperty(fc.uint8Array(), fc.string(), async (bytes, text) => {
          await check({ ...genuine, body: Buffer.from(bytes) });
          await check({ ...genuine, query: text });
          await check({
            ...genuine,
            headers: Object.fromEntries(Object.keys(genuine.headers).map((name) => [name, text])),
          });
        }),
        { seed: 5, numRuns: 50 },
      );
    });
  });
}

describe('SendGrid events', () => {
  it('reads 10,000 in one body, past odd ones', async () => {
    const { simulator, provider } = await start('sendgrid');
    const reports = Array.from({ length: 10_000 }, (_, number) => ({
      kind: 'DELIVERED' as const,
      message: { to: `user${number}@example.com`, notificationId: `n${number}` },
    }));
    const events = [null, 7, { event: 'delivered' }, { event: 'open', email: 'a@example.com' }];
    const body = JSON.stringify([...events, ...json(simulator.webhooks!(reports, WEBHOOK_URL)[0])]);
    expect(new Set((await provider.receive!(signSendGrid(body))).map(({ id }) => id)).size).toBe(10_000);
  });

  it('condemns a dropped address only where the reason does', async () => {
    const { provider } = await start('sendgrid');
    const reasons = ['Bounced Address', 'Spam Reporting Address', 'Recipient List over Package Quota'];
    const events = reasons.map((reason) => ({ event: 'dropped', reason, email: 'a@example.com' }));
    const receipts = await provider.receive!(signSendGrid(JSON.stringify(events)));
    expect(receipts.map(({ kind }) => kind)).toEqual(['HARD_BOUNCE', 'COMPLAINT', 'SOFT_BOUNCE']);
  });

  it('refuses a signed body that is not a list as malformed', async () => {
    const { provider } = await start('sendgrid');
    await expect(provider.receive!(signSendGrid('{'))).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  });
});

describe('Twilio opt-outs', () => {
  it('reads keywords in any case, and only as the whole message', async () => {
    const { provider } = await start('twilio');
    const kindsOf = async (fields: object) => {
      const inbound = { MessageSid: `SM${'1'.repeat(32)}`, SmsStatus: 'received', From: '+12025550111', ...fields };
      return (await provider.receive!(signTwilio(WEBHOOK_URL, inbound))).map(({ kind, address }) => kind + address);
    };
    expect(await kindsOf({ Body: ' Stop\n' })).toEqual(['STOP+12025550111']);
    expect(await kindsOf({ Body: 'ARRÊT', OptOutType: 'STOP' })).toEqual(['STOP+12025550111']);
    expect(await kindsOf({ Body: 'unstop' })).toEqual(['START+12025550111']);
    expect(await kindsOf({ Body: "Don't stop" })).toEqual([]);
    expect(await kindsOf({ Body: 'start', MessageSid: 'SM1SmsStatusreceived' })).toEqual([]);
  });

  it('fails the message and stops the number when a callback says that it opted out', async () => {
    const { provider } = await start('twilio');
    const callback = { MessageSid: 'SM1', MessageStatus: 'failed', ErrorCode: '21610', To: '+12025550111' };
    expect(await provider.receive!(signTwilio(`${WEBHOOK_URL}?id=n1`, callback))).toMatchObject([
      { kind: 'SOFT_BOUNCE', notificationId: 'n1' },
      { kind: 'STOP', address: '+12025550111' },
    ]);
  });
});

it('refuses a Mailgun signature from yesterday', async () => {
  const { provider } = await start('mailgun');
  const request = signMailgun({ event: 'complained', recipient: 'a@example.com' }, Date.now() - 86_400_000);
  await expect(provider.receive!(request)).rejects.toMatchObject(UNAUTHENTICATED);
});

describe('SES feedback through SNS', () => {
  async function startPair() {
    const [simulator, stranger] = [await startSes(), await startSes()];
    onClose(() => Promise.all([simulator.close(), stranger.close()]));
    const { provider } = await create(simulator.entry);
    const subscription = (baseUrl: unknown) => ({
      Type: 'SubscriptionConfirmation',
      Message: 'Confirm',
      Token: 't',
      SubscribeURL: `${baseUrl}/?Action=ConfirmSubscription&Token=t`,
    });
    return { simulator, stranger, subscription, receive: (request: WebhookRequest) => provider.receive!(request) };
  }

  it('confirms a subscription, and fetches the certificate once', async () => {
    const { simulator, subscription, receive } = await startPair();
    expect(await receive(simulator.signSns(subscription(simulator.entry.baseUrl)))).toEqual([]);
    expect(await receive(simulator.signSns({ Message: 'A test', Subject: 'Test' }))).toEqual([]);
    expect(simulator.fetched).toEqual([expect.stringMatching(/\.pem$/), '/?Action=ConfirmSubscription&Token=t']);
  });

  it('believes no other topic, and calls no other host', async () => {
    const { simulator, stranger, subscription, receive } = await startPair();
    for (const request of [
      simulator.signSns({ Message: '{}', TopicArn: 'arn:aws:sns:eu-west-1:111111111111:feedback' }),
      simulator.signSns(subscription(stranger.entry.baseUrl)),
      stranger.signSns({ Message: '{}' }),
    ]) {
      await expect(receive(request)).rejects.toMatchObject(UNAUTHENTICATED);
    }
    expect(stranger.counts.connections).toBe(0);
  });

  it('asks to be called again when the certificate cannot be fetched', async () => {
    const { simulator, receive } = await startPair();
    await simulator.close();
    await expect(receive(simulator.signSns({ Message: '{}' }))).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  it('finds our id in the original headers when there is no configuration set', async () => {
    const { simulator, receive } = await startPair();
    const mail = { messageId: 'm', headers: [{ name: 'X-Notification-ID', value: 'n1' }] };
    const bounce = { bounceType: 'Permanent', bouncedRecipients: [{ emailAddress: 'Ann <a@example.com>' }] };
    const request = simulator.signSns({ Message: JSON.stringify({ notificationType: 'Bounce', mail, bounce }) });
    expect(await receive(request)).toMatchObject([
      { kind: 'HARD_BOUNCE', notificationId: 'n1', address: 'a@example.com' },
    ]);
  });
});

it.each(['mailgun', 'ses'] as const)('%s refuses a large body before parsing it for its signature', async (type) => {
  const { provider } = await start(type);
  await expect(provider.receive!(jsonWebhook(['x'.repeat(LIMITS.webhookEnvelopeBytes)]))).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
  });
});
