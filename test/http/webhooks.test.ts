import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { LIMITS } from '../../src/domain/limits';
import { Refusal } from '../../src/domain/refusal';
import { startMessageBird } from '../simulators/messagebird';
import { signSendGrid, startSendGrid } from '../simulators/sendgrid';
import { Report, Simulator } from '../simulators/simulator';
import { startTwilio } from '../simulators/twilio';
import { apiOf, person } from '../support/api';
import { SIZES, startTidings, Tidings } from '../support/app';
import { eventually } from '../support/wait';
import { call } from './support';

const simulators = await Promise.all([startSendGrid(), startTwilio(), startMessageBird()]);
const [sendgrid, twilio, messagebird] = simulators;
afterAll(async () => void (await Promise.all(simulators.map((simulator) => simulator.close()))));
let made = 0;

describe.each(SIZES)('%s', (size) => {
  let tidings: Tidings;
  let api: ReturnType<typeof apiOf>;
  beforeAll(async () => {
    tidings = await startTidings({ size, providers: simulators.map(({ entry }) => entry) });
    api = apiOf(tidings);
    await api.template('welcome', 'transactional');
    await api.template('news', 'product');
  });
  afterAll(() => tidings.stop());

  function webhookOf(simulator: Simulator, ...reports: Report[]) {
    const path = `/webhooks/${simulator.entry.name}`;
    const timed = reports.map((report) => ({ at: tidings.clock.now(), ...report }));
    return { path, ...simulator.webhooks!(timed, tidings.env.TIDINGS_PUBLIC_URL + path)[0] };
  }
  const deliver = ({ path, query, method, headers, body }: any) =>
    call(`${tidings.url}${path}?${query}`, { method, headers, body });
  const report = async (simulator: Simulator, ...reports: Report[]) =>
    expect((await deliver(webhookOf(simulator, ...reports))).status).toBe(200);
  const suppressionOf = async (channel: string, address: string) =>
    (await api.one(`{ suppression(channel: ${channel}, address: "${address}") { reason } }`))?.reason;

  async function welcome(simulator = sendgrid, more = {}) {
    const recipient = person(++made, more);
    await api.upsert([recipient]);
    const id = await api.send('welcome', recipient.id, simulator === twilio ? 'SMS' : 'EMAIL');
    const message = await eventually(() => simulator.accepted.find(({ notificationId }) => notificationId === id));
    return { id, recipient, message };
  }

  test('a repeated receipt shows once, and a forged one not at all', async () => {
    const { id, recipient, message } = await welcome();
    const bounce = webhookOf(sendgrid, { kind: 'HARD_BOUNCE', message });
    const delivered = webhookOf(sendgrid, { kind: 'DELIVERED', message });
    const forged = await deliver({ ...bounce, headers: delivered.headers });
    expect([forged.status, forged.json().code]).toEqual([401, 'UNAUTHENTICATED']);

    expect([(await deliver(delivered)).status, (await deliver(delivered)).status]).toEqual([200, 200]);
    await api.becomes(id, 'DELIVERED');
    const types = (await api.history(recipient.id)).map(({ type }) => type);
    expect(types.filter((type) => /Delivered|Bounced/.test(type))).toEqual(['Delivered']);
    expect(await suppressionOf('EMAIL', recipient.email)).toBeUndefined();
  });

  test('the order of receipts does not change where they lead', async () => {
    const [first, second, last] = [await welcome(), await welcome(), await welcome()];
    for (const kind of ['DELIVERED', 'HARD_BOUNCE'] as const) await report(sendgrid, { kind, message: first.message });
    for (const kind of ['HARD_BOUNCE', 'DELIVERED'] as const) await report(sendgrid, { kind, message: second.message });
    await report(sendgrid, { kind: 'DELIVERED', message: last.message });
    await api.becomes(last.id, 'DELIVERED');
    for (const { id } of [first, second]) expect((await api.notification(id)).status).toBe('BOUNCED');
  });

  test("a receipt that overtakes the provider's answer still counts", async () => {
    sendgrid.delayMs = 700;
    const { id, recipient, message } = await welcome().finally(() => (sendgrid.delayMs = 0));
    await report(sendgrid, { kind: 'DELIVERED', message });
    await eventually(async () => (await api.history(recipient.id)).some(({ type }) => type === 'Sent'));
    await api.becomes(id, 'DELIVERED');
  });

  test('the next campaign skips an address that bounced or complained, but not one that was blocked', async () => {
    const kinds = ['HARD_BOUNCE', 'SOFT_BOUNCE', 'COMPLAINT'] as const;
    const reports = [];
    for (const kind of kinds) reports.push({ kind, ...(await welcome(sendgrid, { attributes: { trial: true } })) });
    await report(sendgrid, ...reports);
    const job = await api.launch('news', ['EMAIL'], { filter: [{ attribute: 'trial', value: true }] });
    expect(await api.finished(job.id)).toMatchObject({ sent: 1, skipped: 2 });
    expect(sendgrid.accepted[sendgrid.accepted.length - 1].to).toBe(reports[1].recipient.email);
  });

  test('STOP holds as soon as it is answered, START lifts it, and a late repeat of the STOP does not undo that', async () => {
    const { id, recipient, message } = await welcome(twilio);
    await report(twilio, { kind: 'DELIVERED', message });
    await api.becomes(id, 'DELIVERED');

    const stop = webhookOf(twilio, { kind: 'STOP', message });
    expect((await deliver(stop)).headers['content-type']).toMatch(/xml/);
    await api.becomes(await api.send('welcome', recipient.id, 'SMS'), 'SKIPPED');
    await report(twilio, { kind: 'START', message });
    expect((await deliver(stop)).status).toBe(200);
    await api.becomes(await api.send('welcome', recipient.id, 'SMS'), 'SENT');
  });

  test('a receipt may come as a signed GET', async () => {
    const { id, message } = await welcome(twilio);
    await report(messagebird, { kind: 'DELIVERED', message });
    await api.becomes(id, 'DELIVERED');
  });

  test('while the log refuses writes the provider is told to try again, and its repeat is taken', async () => {
    const { recipient, message } = await welcome();
    const bounce = webhookOf(sendgrid, { kind: 'HARD_BOUNCE', message });
    const append = vi.spyOn(tidings.service.log, 'append').mockRejectedValue(new Refusal('UNAVAILABLE', 'Down.'));
    const refused = await deliver(bounce).finally(() => append.mockRestore());
    expect([refused.status, await suppressionOf('EMAIL', recipient.email)]).toEqual([503, undefined]);
    expect((await deliver(bounce)).status).toBe(200);
    expect(await suppressionOf('EMAIL', recipient.email)).toBe('HARD_BOUNCE');
  });

  test('an unknown name, a malformed body and one that is too large each get their own status', async () => {
    const path = '/webhooks/sendgrid';
    const answers = [
      await deliver({ ...signSendGrid('[]'), path: '/webhooks/nobody' }),
      await deliver({ ...signSendGrid('[{'), path }),
      await deliver({ ...signSendGrid(Buffer.alloc(LIMITS.webhookBodyBytes + 1)), path }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([404, 400, 413]);
  });
});
