import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PROVIDER_TYPES } from '../../src/dispatch/providers/list';
import { Answer, SIMULATORS } from '../simulators';
import { eventually } from '../support/wait';
import { Type, useProviders, whole } from './harness';

const { start, create } = useProviders();

const AWKWARD = `O'Brien & <Co> "sid": "x" 100% + a=b €ŵ 😀 {{name}} $& \\`;
const SECRET_FIELDS = ['apiKey', 'authToken', 'accessKey', 'authKey', 'secretAccessKey', 'password', 'keyId'];
const VAGUE_ABOUT_ADDRESSES = ['ses', 'sns', 'msg91'];
const TAKE_EXPIRY = ['twilio', 'messagebird', 'infobip', 'fcm', 'apns', 'onesignal'];

it('has a simulator for every provider', () => {
  expect(Object.keys(SIMULATORS).sort()).toEqual(Object.keys(PROVIDER_TYPES).sort());
});

for (const type of Object.keys(SIMULATORS) as Type[]) {
  const { channel, maxBatch } = PROVIDER_TYPES[type];
  const withText = (text: string) => (channel === 'EMAIL' ? { text: whole(text) } : { body: text });

  describe(type, () => {
    it('delivers text unchanged and returns the reference', async () => {
      const { simulator, message, sendOne } = await start(type);
      const sent = message(1, withText(`${AWKWARD}\nSecond line`));
      const outcome = await sendOne(sent);
      expect(simulator.accepted).toMatchObject([{ to: sent.to, text: `${AWKWARD}\nSecond line` }]);
      expect(outcome).toEqual({ kind: 'ACCEPTED', reference: simulator.accepted[0].reference });
      if (type !== 'sns') expect(simulator.accepted[0].notificationId).toBe(sent.notificationId);
    });

    it('sends text that was cut in the middle of an emoji', async () => {
      const { message, sendOne } = await start(type);
      expect((await sendOne(message(1, withText('Hi \ud83d')))).kind).toBe('ACCEPTED');
    });

    it('has a clear outcome for any address and any text', async () => {
      const { message, sendOne } = await start(type);
      const any = fc.oneof(fc.string16bits(), fc.asciiString());
      await fc.assert(
        fc.asyncProperty(any, any, fc.boolean(), async (to, text, keepsAddress) => {
          const labels = { subject: text, senderName: text, replyTo: text, unsubscribeUrl: text, collapseKey: text };
          const odd = message(0, { ...withText(text), ...labels });
          const { kind } = await sendOne(keepsAddress ? odd : { ...odd, to: channel === 'EMAIL' ? `a@${to}` : to });
          expect(['ACCEPTED', 'ADDRESS', 'CONTENT']).toContain(kind);
        }),
        { seed: 5, numRuns: type === 'smtp' ? 15 : 60 },
      );
    });

    it('keeps its connections alive and opens no more than its concurrency', async () => {
      const { simulator, message, sendOne } = await start(type, { concurrency: 2 });
      for (let round = 0; round < 3; round++) {
        await Promise.all([0, 1, 2, 3].map((number) => sendOne(message(round * 4 + number))));
      }
      expect(simulator.accepted).toHaveLength(12);
      // FCM has one more, for its access token.
      expect(simulator.counts.connections).toBeLessThanOrEqual(type === 'fcm' ? 3 : 2);
    });

    const refusals: [Answer, string][] = [
      ['ERROR', 'RETRY'],
      ['THROTTLE', 'THROTTLED'],
      ['UNAUTHORIZED', 'ACCOUNT'],
      ['BAD_ADDRESS', VAGUE_ABOUT_ADDRESSES.includes(type) ? 'CONTENT' : 'ADDRESS'],
      ['BAD_CONTENT', 'CONTENT'],
    ];
    for (const [answer, kind] of refusals) {
      it(`reads ${answer} as ${kind}, asks only once, and goes on working`, async () => {
        const { simulator, message, sendOne } = await start(type);
        simulator.script = (_to, request) => (request === 1 ? answer : 'OK');
        expect(await sendOne()).toMatchObject({ kind, reason: expect.stringMatching(/^[A-Z_]+$/) });
        expect(simulator.counts).toMatchObject({ requests: 1, accepted: 0 });
        expect((await sendOne(message(1))).kind).toBe('ACCEPTED');
      });
    }

    it('blames the account for wrong credentials', async () => {
      const { simulator, message } = await start(type);
      const field = type === 'smtp' ? 'password' : SECRET_FIELDS.find((name) => name in simulator.entry);
      const wrong = field
        ? { [field]: 'WRONG00000' }
        : { serviceAccount: { ...(simulator.entry.serviceAccount as object), client_email: 'wrong@example.com' } };
      const { provider } = await create({ ...simulator.entry, ...wrong });
      expect(await provider.send([message()])).toMatchObject([{ kind: 'ACCOUNT' }]);
      expect(simulator.accepted).toEqual([]);
    });

    it('is sure that nothing left when it cannot connect, and recovers', async () => {
      const { simulator, sendOne } = await start(type);
      await simulator.close();
      expect(await sendOne()).toMatchObject({ kind: 'RETRY', reason: 'PROVIDER_UNREACHABLE' });
      await simulator.reopen();
      expect((await sendOne()).kind).toBe('ACCEPTED');
    });

    for (const answer of ['HANG', 'DROP'] as const) {
      it(`calls a ${answer} after accepting unknown, and does not send again`, async () => {
        const { simulator, message, sendOne } = await start(type, { timeoutMs: 1000 });
        await eventually(async () => (await sendOne(message(0))).kind === 'ACCEPTED');
        simulator.script = (to) => (to === message(1).to ? answer : 'OK');
        expect((await sendOne(message(1))).kind).toBe('UNKNOWN');
        await eventually(async () => (await sendOne(message(2))).kind === 'ACCEPTED');
        expect(simulator.accepted.filter(({ to }) => to === message(1).to)).toHaveLength(1);
      });
    }

    it('never sends what it gave up on while waiting for a connection', async () => {
      const { simulator, message, sendOne } = await start(type, { timeoutMs: 700, concurrency: 1 });
      await eventually(async () => (await sendOne(message(0))).kind === 'ACCEPTED');
      simulator.script = (to) => (to === message(9).to ? 'OK' : 'HANG');
      const waiting = [1, 2, 3].map((number) => message(number));
      const outcomes = await Promise.all(waiting.map(sendOne));
      await eventually(async () => (await sendOne(message(9))).kind === 'ACCEPTED');
      const arrived = simulator.accepted.map(({ to }) => to);
      expect(outcomes[0].kind).toBe('UNKNOWN');
      expect(waiting.filter(({ to }, index) => arrived.includes(to) && outcomes[index].kind !== 'UNKNOWN')).toEqual([]);
      // HTTP/2 carries them all at once.
      if (type !== 'apns') expect(outcomes[2].kind).toBe('RETRY');
    });

    it('settles what is in flight when closed, and sends nothing afterwards', async () => {
      const { simulator, provider, message, sendOne } = await start(type);
      simulator.script = () => 'HANG';
      const inFlight = sendOne();
      await eventually(() => simulator.accepted.length === 1);
      await provider.close();
      expect((await inFlight).kind).toBe('UNKNOWN');
      expect((await sendOne(message(1))).kind).toBe('RETRY');
    });

    if (TAKE_EXPIRY.includes(type)) {
      it("passes on the expiry, within the provider's bounds", async () => {
        const { simulator, message, sendOne } = await start(type);
        await sendOne(message(0));
        expect(simulator.accepted[0].ttlSeconds).toBeGreaterThanOrEqual(480);
        expect(simulator.accepted[0].ttlSeconds).toBeLessThanOrEqual(600);
        for (const [number, leftMs] of [-1000, 365 * 86_400_000].entries()) {
          expect((await sendOne({ ...message(number + 1), expiresAt: Date.now() + leftMs })).kind).toBe('ACCEPTED');
        }
      });
    }

    if (maxBatch > 1) {
      it('sends a full batch of unrelated messages in one call', async () => {
        const { simulator, provider, message } = await start(type);
        const messages = Array.from({ length: maxBatch }, (_, number) => message(number));
        expect((await provider.send(messages)).map(({ kind }) => kind)).toEqual(messages.map(() => 'ACCEPTED'));
        expect(simulator.accepted.map(({ to, text, notificationId }) => [to, text, notificationId])).toEqual(
          messages.map(({ to, notificationId }, number) => [to, `Hello ${number}`, notificationId]),
        );
        expect(simulator.counts.requests).toBe(1);
      });

      it('blames no other message of a batch for one bad address', async () => {
        const { simulator, provider, message } = await start(type);
        const messages = [0, 1, 2].map((number) => message(number));
        simulator.script = (to) => (to === messages[1].to ? 'BAD_ADDRESS' : 'OK');
        const [first, bad, last] = await provider.send(messages);
        const expected = simulator.accepted.length > 0 ? 'ACCEPTED' : 'NOT_TRIED';
        expect([first.kind, last.kind]).toEqual([expected, expected]);
        expect(bad).toMatchObject(type === 'resend' ? { kind: 'NOT_TRIED', alone: true } : { kind: 'ADDRESS' });
      });
    }

    if (channel === 'EMAIL') {
      it('carries HTML, the sender, the reply address and one-click unsubscribe', async () => {
        const { simulator, message, sendOne } = await start(type);
        const unsubscribeUrl = `https://tidings.example.com/u/${'x'.repeat(200)}`;
        const html = { shared: ['<p>Fixed</p>'], own: ['<b>A</b>', '<i>€</i>'] };
        const senderName = 'Zoë, "Acme" <x>';
        await sendOne(message(0, { subject: AWKWARD, html, senderName, replyTo: 'help@example.com', unsubscribeUrl }));
        await sendOne(message(1));
        expect(simulator.accepted[0]).toMatchObject({
          subject: AWKWARD,
          text: 'Hello 0',
          html: '<b>A</b><p>Fixed</p><i>€</i>',
          from: 'hello@example.com',
          senderName,
          replyTo: 'help@example.com',
          headers: { 'list-unsubscribe': `<${unsubscribeUrl}>`, 'list-unsubscribe-post': 'List-Unsubscribe=One-Click' },
        });
        expect(simulator.accepted[1].headers).not.toHaveProperty('list-unsubscribe');
      });

      it('lets no line break start a header', async () => {
        const { simulator, message, sendOne } = await start(type);
        const tail = '\r\nBcc: other@example.com';
        const content = {
          subject: `Hi${tail}`,
          senderName: `Acme${tail}`,
          replyTo: `help@example.com${tail}`,
          unsubscribeUrl: `https://example.com/u${tail}`,
        };
        await sendOne(message(0, content));
        expect(simulator.accepted).toHaveLength(1);
        const { subject, senderName, replyTo, headers } = simulator.accepted[0];
        expect(headers).not.toHaveProperty('bcc');
        expect([subject, senderName, replyTo, headers['list-unsubscribe']].join()).not.toMatch(/[\r\n]/);
      });

      it('lets no address name a second recipient', async () => {
        const { simulator, message, sendOne } = await start(type);
        for (const to of ['a@example.com, b@example.com', 'a@example.com\r\nBcc: b@example.com']) {
          expect((await sendOne({ ...message(), to })).kind).toBe('ADDRESS');
        }
        expect(simulator.accepted).toEqual([]);
      });
    }
  });
}
