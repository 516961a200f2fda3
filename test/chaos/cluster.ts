import { dirname, join } from 'node:path';
import { BIN, Env, launch, Running } from '../operations/processes';
import { freePort } from '../support/services-runner';

export const MEMBERS = ['api', 'projector', 'iterator', 'scheduler', 'dispatcher-1', 'dispatcher-2'] as const;
export type Member = typeof MEMBERS[number];

export const isDispatcher = (name: string) => name.startsWith('dispatcher');

const WITHOUT_CLAIM = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'without-claim.js'))}`,
  CHAOS_DIST: join(dirname(BIN), '../dist'),
};

/** Each role in a process of its own. Like a supervisor, it starts again whichever ends. */
export async function startCluster(env: Env, withoutClaim: boolean) {
  const port = await freePort();
  const current = new Map<Member, Running>();
  const history: { member: Member; running: Running }[] = [];
  const killed = new Set<Running>();
  const crashes: string[] = [];
  let stopping = false;

  /** A process refuses to start while PostgreSQL is down. Any other end that nobody asked for is a crash. */
  async function start(member: Member) {
    if (stopping) return;
    const own = {
      PORT: member === 'api' ? `${port}` : '0',
      ...(withoutClaim && isDispatcher(member) && WITHOUT_CLAIM),
    };
    const running = launch(['serve', '--roles', member.split('-')[0]], { ...env, ...own });
    current.set(member, running);
    history.push({ member, running });
    void running.exited.then((code) => {
      if (stopping || killed.has(running)) return;
      if (running.stderr.includes('"Started"') || !/^tidings: /m.test(running.stderr))
        crashes.push(`${member} ended by itself with code ${code}`);
      setTimeout(start, 500, member);
    });
    await running.started().catch(() => undefined);
  }

  await Promise.all(MEMBERS.map(start));
  return {
    url: `http://127.0.0.1:${port}`,
    crashes,
    start,
    signal: (member: Member, name: NodeJS.Signals) => current.get(member)!.signal(name),
    async kill(member: Member) {
      const running = current.get(member)!;
      if (running.ended) return false;
      killed.add(running);
      await running.stop('SIGKILL');
      return true;
    },
    logs: () => history.map(({ member, running }) => running.stderr.replace(/^(?=.)/gm, `${member} `)).join(''),
    async stop() {
      stopping = true;
      await Promise.all([...current.values()].map((running) => running.stop('SIGKILL')));
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
