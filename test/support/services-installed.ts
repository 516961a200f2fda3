import { execFile, execFileSync, spawn, SpawnOptions } from 'node:child_process';
import { chownSync, closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readdirSync } from 'node:fs';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, Kind, Runner, Settings } from './services-runner';

const POSTGRES_HOME = '/usr/lib/postgresql';

function find(program: string, folders: string[] = []) {
  const everywhere = [...folders, ...(process.env.PATH ?? '').split(delimiter)];
  return everywhere.map((folder) => join(folder, program)).find((path) => existsSync(path));
}

function findPostgres(program: string) {
  const versions = existsSync(POSTGRES_HOME) ? readdirSync(POSTGRES_HOME).sort((a, b) => Number(b) - Number(a)) : [];
  return find(
    program,
    versions.map((version) => join(POSTGRES_HOME, version, 'bin')),
  );
}

const findRabbitmq = () => find('rabbitmq-server', ['/usr/lib/rabbitmq/bin']);

/** The Debian packages that this machine lacks. */
export function missingPackages() {
  const found = {
    postgresql: findPostgres('initdb'),
    'rabbitmq-server': findRabbitmq() && find('epmd'),
    'redis-server': find('redis-server'),
  };
  return Object.entries(found).flatMap(([name, path]) => (path ? [] : [name]));
}

/**
 * A line on standard input stops the server in good order. The end of the input, which comes however this process
 * ends, aborts it. Each guard leads a process group of its own.
 */
const GUARD = `
  stop=$1; abort=$2; shift 2
  exec 3<&0
  "$@" </dev/null 3<&- & server=$!
  { if read -r line <&3; then kill -s "$stop" "$server"; else eval "$abort"; fi; } & watcher=$!
  wait "$server"
  kill "$watcher" 2>/dev/null`;

const folders = new Set<string>();
const removeFolder = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
process.on('exit', () => folders.forEach(removeFolder));

interface Program {
  command: string[];
  stopSignal: 'INT' | 'TERM';
  /** A command for the guard. By default it kills the server. */
  abort?: string;
  options?: SpawnOptions;
}

/** Writes what a server needs into its folder, where `data` may be new, and names the programs to run. */
type Recipe = (folder: string, data: string, settings: Settings) => Promise<Program[]>;

const postgres: Recipe = async (folder, data, { port, user, password }) => {
  const idOfNobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  // PostgreSQL refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  if (!existsSync(join(data, 'PG_VERSION'))) {
    const passwordFile = join(folder, 'password');
    writeFileSync(passwordFile, password);
    if (owner) for (const path of [folder, data, passwordFile]) chownSync(path, owner.uid, owner.gid);
    const flags = ['--auth=scram-sha-256', '--encoding=UTF8', '--locale=C', '--no-sync', `--pwfile=${passwordFile}`];
    await promisify(execFile)(findPostgres('initdb')!, ['-D', data, '-U', user, ...flags], { ...owner, cwd: folder });
  }
  const settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories=', 'max_connections=300'];
  const command = [findPostgres('postgres')!, '-D', data, ...settings.flatMap((setting) => ['-c', setting])];
  return [{ command, stopSignal: 'INT', abort: 'kill -s QUIT $server', options: owner }];
};

const redis: Recipe = async (_folder, data, { port, password }) => {
  const settings = { bind: '127.0.0.1', port, dir: data, requirepass: password, databases: 256 };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  return [{ command: [find('redis-server')!, ...flags], stopSignal: 'TERM' }];
};

const rabbitmq: Recipe = async (folder, data, { port, apiPort, user, password }) => {
  const config = [`listeners.tcp.1 = 127.0.0.1:${port}`, `default_user = ${user}`, `default_pass = ${password}`];
  if (apiPort) config.push('management.tcp.ip = 127.0.0.1', `management.tcp.port = ${apiPort}`);
  writeFileSync(join(folder, 'rabbitmq.conf'), `${config.join('\n')}\n`);
  writeFileSync(join(folder, 'plugins'), apiPort ? '[rabbitmq_management].' : '[].');
  const epmdPort = String(await freePort());
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    HOME: folder,
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: epmdPort,
    RABBITMQ_NODENAME: `tidings${port}@localhost`,
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_CONF_ENV_FILE: join(folder, 'none'),
    RABBITMQ_ADVANCED_CONFIG_FILE: join(folder, 'none.config'),
    RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
    RABBITMQ_MNESIA_BASE: data,
    RABBITMQ_LOG_BASE: folder,
    RABBITMQ_LOGS: '-',
    // Idle schedulers would otherwise spin, and take the cores from what is being measured.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
      '+sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}',
  };
  return [
    { command: [find('epmd')!, '-port', epmdPort], stopSignal: 'TERM', options: { env } },
    // The Erlang machine is a child of this script, so the whole group must go.
    { command: [findRabbitmq()!], stopSignal: 'TERM', abort: 'kill -s KILL -- -$$', options: { env } },
  ];
};

export function installedRunner(kind: Kind, settings: Settings): Runner {
  const folder = mkdtempSync(join(tmpdir(), `tidings-${kind}-`));
  const [data, logFile] = [join(folder, 'data'), join(folder, 'output.log')];
  const stops: ((orderly: boolean) => Promise<unknown>)[] = [];
  let exited = false;
  folders.add(folder);

  function launch({ command, stopSignal, abort = 'kill -s KILL $server', options }: Program) {
    const output = openSync(logFile, 'a');
    const child = spawn('/bin/sh', ['-c', GUARD, 'guard', stopSignal, abort, ...command], {
      ...options,
      cwd: folder,
      detached: true,
      stdio: ['pipe', output, output],
    });
    closeSync(output);
    const exit = new Promise((resolve) => child.on('exit', resolve).on('error', resolve)).then(() => (exited = true));
    stops.unshift((orderly) => {
      // Writing fails only when the server has ended already.
      child.stdin!.on('error', () => undefined).end(orderly ? '\n' : '');
      return exit;
    });
  }

  async function end(orderly: boolean) {
    for (const stop of stops.splice(0)) await stop(orderly);
  }

  return {
    async start() {
      exited = false;
      mkdirSync(data, { recursive: true, mode: 0o700 });
      (await { postgres, rabbitmq, redis }[kind](folder, data, settings)).forEach(launch);
      return '127.0.0.1';
    },
    failure: () => (exited ? readFileSync(logFile, 'utf8').slice(-2000) : undefined),
    stop: () => end(true),
    erase: () => end(false).then(() => removeFolder(data)),
    async remove() {
      await end(false);
      removeFolder(folder);
      folders.delete(folder);
    },
  };
}
