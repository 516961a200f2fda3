import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import type { StartedTestContainer } from 'testcontainers';
import { Kind, Runner, Settings } from './services-runner';

/** Looks only where testcontainers would. */
export function dockerAnswers() {
  if (!process.env.DOCKER_HOST && !existsSync('/var/run/docker.sock')) return false;
  return spawnSync('docker', ['info'], { stdio: 'ignore', timeout: 10_000 }).status === 0;
}

async function containerFor(kind: Kind, { port, apiPort, user, password }: Settings) {
  // Loading it contacts the engine.
  const { GenericContainer, Wait } = await import('testcontainers');
  switch (kind) {
    case 'postgres':
      return new GenericContainer('postgres:14.4')
        .withEnv('POSTGRES_USER', user)
        .withEnv('POSTGRES_PASSWORD', password)
        .withCmd(['postgres', '-c', 'max_connections=300'])
        .withExposedPorts({ container: 5432, host: port });
    case 'redis':
      return new GenericContainer('redis:7.0.2')
        .withCmd(['redis-server', '--requirepass', password, '--databases', '256'])
        .withExposedPorts({ container: 6379, host: port });
    case 'rabbitmq':
      return new GenericContainer(apiPort ? 'rabbitmq:3.10.5-management' : 'rabbitmq:3.10.5')
        .withEnv('RABBITMQ_DEFAULT_USER', user)
        .withEnv('RABBITMQ_DEFAULT_PASS', password)
        .withEnv('RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS', '+sbwt none +sbwtdcpu none +sbwtdio none')
        .withExposedPorts({ container: 5672, host: port }, ...(apiPort ? [{ container: 15672, host: apiPort }] : []))
        .withWaitStrategy(Wait.forLogMessage('Server startup complete'));
  }
}

export function dockerRunner(kind: Kind, settings: Settings): Runner {
  let container: StartedTestContainer | undefined;
  // This testcontainers can only stop a container by removing it.
  const docker = async (...words: string[]) =>
    void (container && (await promisify(execFile)('docker', [...words, container.getId()])));

  async function remove() {
    await docker('rm', '--force', '--volumes');
    container = undefined;
  }

  return {
    async start() {
      await docker('start');
      container ??= await (await containerFor(kind, settings)).start();
      return container.getHost();
    },
    failure: () => undefined,
    stop: () => docker('stop'),
    erase: remove,
    remove,
  };
}
