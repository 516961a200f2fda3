import { buffer } from 'node:stream/consumers';
// @ts-expect-error smtp-server ships no types.
import { SMTPServer } from 'smtp-server';
import { readMime } from './mime';
import { isEmailAddress, listen, nextId, SimulatorOptions } from './simulator';

const USER = 'tidings';
const PASSWORD = 'p@ss/word';
const MAX_BYTES = 10 * 1024 * 1024;

const refusal = (responseCode: number, text: string) => Object.assign(new Error(text), { responseCode });

const AT_RECIPIENT: Record<string, [number, string]> = {
  ERROR: [451, '4.3.0 Try again later'],
  THROTTLE: [454, '4.7.0 Throttling failure: maximum sending rate exceeded'],
  UNAUTHORIZED: [554, '5.7.1 Relay access denied'],
  BAD_ADDRESS: [550, '5.1.1 User unknown'],
};

export async function startSmtp(options: SimulatorOptions = {}) {
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    size: MAX_BYTES,
    onAuth({ username, password }: any, _session: any, done: any) {
      if (username === USER && password === PASSWORD) done(null, { user: USER });
      else done(refusal(535, '5.7.8 Authentication failed'));
    },
    onRcptTo({ address }: any, session: any, done: any) {
      const request = ++simulator.counts.requests;
      const answer = isEmailAddress(address) ? simulator.script?.(address, request) ?? 'OK' : 'BAD_ADDRESS';
      session.answer = answer;
      if (typeof answer === 'object') done(refusal(answer.status, String(answer.body)));
      else done(AT_RECIPIENT[answer] && refusal(...AT_RECIPIENT[answer]));
    },
    async onData(stream: any, { answer, envelope, remotePort }: any, done: any) {
      const raw = await buffer(stream);
      simulator.counts.bytes += raw.length;
      if (stream.sizeExceeded) return done(refusal(552, '5.3.4 Message too big'));
      if (/[^\r\n]{999}/.test(raw.toString('latin1'))) return done(refusal(550, '5.6.0 Line too long'));
      if (answer === 'BAD_CONTENT') return done(refusal(554, '5.6.0 Message content rejected'));
      const reference = nextId(12);
      const mail = await readMime(raw);
      for (const { address } of envelope.rcptTo) accept({ ...mail, to: address, reference });
      if (answer === 'DROP') [...sockets].find((socket) => socket.remotePort === remotePort)?.destroy();
      else if (answer !== 'HANG') afterDelay(() => done(null, `2.0.0 Ok: queued as ${reference}`));
    },
  });
  // Clients that give up reset their connections.
  server.on('error', () => undefined);
  const { simulator, sockets, accept, afterDelay } = await listen(server.server, options);
  simulator.entry = {
    name: options.name ?? 'smtp',
    type: 'smtp',
    url: `smtp://${USER}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${simulator.port}`,
    from: 'hello@example.com',
  };
  return simulator;
}
