import { randomUUID } from 'node:crypto';
import { Agent } from 'node:https';
import { connect as connectPlainly, Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { Outcome } from '../../domain/message';
import { MINUTE_MS, SECOND_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { accountFault, unreachable } from './common/outcomes';

const RENEW_EARLY_MS = 5 * MINUTE_MS;
/** The error codes of OAuth and Google that mean our key is no good. */
const REFUSED = /invalid_|unauthorized_client|access_denied|(disabled|deleted)_client/;

export interface ServiceAccount {
  projectId: string;
  clientEmail: string;
  privateKey: string;
}

export interface AccessTokens {
  /** A token, or why there is none. Settles within the timeout. */
  get(): Promise<string | Outcome>;
  forget(): void;
  close(): void;
}

/** With `baseUrl`, tokens are asked of that host instead of Google's. */
export async function createAccessTokens(
  account: ServiceAccount,
  { baseUrl, timeoutMs }: { baseUrl?: string; timeoutMs: number },
  clock: Clock,
): Promise<AccessTokens> {
  const { cert } = await import('firebase-admin/app');
  const agent = baseUrl ? agentFor(new URL(baseUrl)) : new Agent();
  // `cert` keeps one credential, agent included, for all arguments that look the same.
  const credential = cert({ ...account, instance: randomUUID() } as ServiceAccount, agent);
  let current: { token: Promise<string | Outcome>; renewAt: number } | undefined;

  function renew(): NonNullable<typeof current> {
    const token = new Promise<string | Outcome>((resolve) => {
      // The SDK sets no timeout on this request.
      const timer = setTimeout(() => {
        fail('Timed out fetching an access token');
        agent.destroy();
      }, timeoutMs);
      const fail = (message: string): void => {
        entry.renewAt = 0;
        resolve(REFUSED.test(message) ? accountFault(message) : unreachable(message));
      };
      credential
        .getAccessToken()
        .then(({ access_token, expires_in }) => {
          entry.renewAt = clock.now() + expires_in * SECOND_MS - RENEW_EARLY_MS;
          resolve(access_token);
        })
        .catch((error: Error) => fail(error.message))
        .finally(() => clearTimeout(timer));
    });
    const entry = { token, renewAt: Infinity };
    return entry;
  }

  return {
    get() {
      if (!current || clock.now() >= current.renewAt) current = renew();
      return current.token;
    },
    forget() {
      if (current?.renewAt !== Infinity) current = undefined;
    },
    close: () => agent.destroy(),
  };
}

/** The SDK's token address is fixed, so only its agent can lead elsewhere. */
function agentFor({ protocol, hostname, port }: URL): Agent {
  const host = hostname.replace(/^\[|\]$/g, '');
  const createConnection = (): Socket =>
    protocol === 'https:'
      ? connectSecurely({ host, port: Number(port || 443), servername: host })
      : connectPlainly({ host, port: Number(port || 80) });
  return Object.assign(new Agent(), { createConnection });
}
