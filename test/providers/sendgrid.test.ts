import fc from 'fast-check';
import { expect, it } from 'vitest';
import { EmailContent, joinPieces, Message } from '../../src/domain/message';
import { Accepted } from '../simulators';
import { messageFor, useProviders, whole } from './harness';

const { start } = useProviders();

const HTML = ['<p>'.padEnd(20_000, 'a'), '</p>'.padStart(10_000, 'b')];
const TEXT = ['Our news. '.repeat(100)];

function many(count: number, contentOf: (number: number) => object) {
  return Array.from({ length: count }, (_, number) => messageFor('EMAIL', number, contentOf(number)));
}

function campaign(count: number, middle = (number: number) => `Name ${number}`) {
  return many(count, (number) => ({
    html: { shared: HTML, own: ['', middle(number), `https://example.com/u/${number}`] },
    text: { shared: TEXT, own: [`Hi ${number}`, `https://example.com/u/${number}`] },
  }));
}

function expectIntact(accepted: Accepted[], messages: Message[]) {
  expect(accepted).toHaveLength(messages.length);
  for (const { notificationId, to, content } of messages as Message<EmailContent>[]) {
    const mail = accepted.find((one) => one.notificationId === notificationId)!;
    expect([mail.to, mail.subject, mail.text, mail.html, mail.senderName]).toEqual([
      to,
      content.subject,
      joinPieces(content.text),
      content.html && joinPieces(content.html),
      content.senderName,
    ]);
  }
}

async function sendAll(messages: Message[]) {
  const { simulator, provider } = await start('sendgrid');
  expect((await provider.send(messages)).filter(({ kind }) => kind !== 'ACCEPTED')).toEqual([]);
  expectIntact(simulator.accepted, messages);
  return simulator.counts;
}

it('sends a personalised 30 KB campaign as one body in one call', async () => {
  const { requests, bytes } = await sendAll(campaign(500));
  expect(requests).toBe(1);
  expect(bytes).toBeLessThan(200_000);
});

it('needs no substitution for a long part that is the same for all', async () => {
  expect((await sendAll(campaign(50, () => 'x'.repeat(20_000)))).requests).toBe(1);
});

it('sends alone a message whose own parts are over the limit in bytes', async () => {
  expect((await sendAll(campaign(50, (number) => (number === 7 ? '€'.repeat(3400) : `${number}`)))).requests).toBe(2);
});

it('makes one call for each version of a long part', async () => {
  expect((await sendAll(campaign(50, (number) => `${number % 2}`.repeat(20_000)))).requests).toBe(2);
});

it('uses one substitution for a value that appears many times, and never more than are allowed', async () => {
  const shared = new Array(150).fill('fixed');
  const withParts = (partOf: (number: number, slot: number) => string) =>
    many(5, (number) => ({ text: { shared, own: Array.from({ length: 151 }, (_, slot) => partOf(number, slot)) } }));
  expect((await sendAll(withParts((number) => `${number}`))).requests).toBe(1);
  expect((await sendAll(withParts((number, slot) => `${number}.${slot}`))).requests).toBe(5);
});

it('delivers any mix of messages intact, text that looks like a tag included', async () => {
  const { simulator, provider } = await start('sendgrid');
  const lookalikes = fc.constantFrom('-000000000000x0-', '{{0}}', '%name%', '$&', 'é'.repeat(3000), 'x'.repeat(11_000));
  const part = fc.oneof(fc.fullUnicodeString({ minLength: 1 }), lookalikes);
  const pieces = fc
    .constantFrom<string[]>([], ['one'], ['one', 'two'])
    .chain((shared) => fc.tuple(part, ...shared.map(() => part)).map((own) => ({ shared, own })));
  const content = fc.record(
    { text: pieces, html: pieces, senderName: fc.constantFrom('A', 'B') },
    { requiredKeys: ['text'] },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(content, { minLength: 1, maxLength: 40, size: 'max' }), async (contents) => {
      const messages = many(contents.length, (number) => contents[number]);
      await provider.send(messages);
      expectIntact(simulator.accepted.splice(0), messages);
    }),
    { seed: 5, numRuns: 40 },
  );
});

it('takes one malformed address out of 500, so that 499 can go', async () => {
  const { simulator, provider } = await start('sendgrid');
  const messages = campaign(500);
  messages[321].to = 'nobody@example';
  const outcomes = await provider.send(messages);
  expect(outcomes[321]).toMatchObject({ kind: 'ADDRESS', reason: 'INVALID_ADDRESS' });
  await provider.send(messages.filter((_, index) => outcomes[index].kind === 'NOT_TRIED'));
  expect(simulator.accepted).toHaveLength(499);
});

it('gives each message the outcome of its own call', async () => {
  const { simulator, provider } = await start('sendgrid');
  const messages = many(4, (number) => ({ senderName: `Sender ${number % 2}` }));
  simulator.script = (to) => (to === messages[3].to ? 'BAD_ADDRESS' : 'OK');
  expect((await provider.send(messages)).map(({ kind }) => kind)).toEqual([
    'ACCEPTED',
    'NOT_TRIED',
    'ACCEPTED',
    'ADDRESS',
  ]);
});

it('asks for smaller calls when a refusal names nobody', async () => {
  const { simulator, provider } = await start('sendgrid');
  simulator.script = () => ({ status: 413 });
  expect(await provider.send(campaign(2))).toEqual(new Array(2).fill({ kind: 'NOT_TRIED', alone: true }));
  expect(await provider.send(campaign(1))).toMatchObject([{ kind: 'CONTENT' }]);
});

it('hands back the calls that it had no time to start', async () => {
  const { simulator, provider } = await start('sendgrid', { concurrency: 1, timeoutMs: 1000 });
  simulator.script = () => 'HANG';
  const outcomes = await provider.send(many(3, (number) => ({ senderName: `Sender ${number}` })));
  expect(outcomes.map(({ kind }) => kind)).toEqual(['UNKNOWN', 'NOT_TRIED', 'NOT_TRIED']);
});

it('sends a mail with no text', async () => {
  const { message, sendOne } = await start('sendgrid');
  expect((await sendOne(message(0, { text: whole('') }))).kind).toBe('ACCEPTED');
  expect((await sendOne(message(1, { text: whole(''), html: whole('<p>Hi</p>') }))).kind).toBe('ACCEPTED');
});
