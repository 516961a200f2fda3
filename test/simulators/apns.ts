import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http2';
import { jsonOf, startHttpSimulator } from './http-simulator';
import { readJwt } from './jwt';
import { nextId, SimulatorOptions } from './simulator';

const ACCOUNT = { teamId: 'TEAM000000', keyId: 'KEY0000000', bundleId: 'com.example.app' };
const KEYS = generateKeyPairSync('ec', { namedCurve: 'P-256' });

const error = (status: number, reason: string) => ({ status, body: { reason } });

const REFUSALS = {
  ERROR: error(503, 'ServiceUnavailable'),
  THROTTLE: error(429, 'TooManyRequests'),
  UNAUTHORIZED: error(403, 'InvalidProviderToken'),
  BAD_ADDRESS: error(410, 'Unregistered'),
  BAD_CONTENT: error(413, 'PayloadTooLarge'),
};

/** HTTP/2 without TLS. */
export async function startApns(options: SimulatorOptions = {}) {
  const server = createServer({ settings: { maxConcurrentStreams: 1000 } });
  const providerTokens = new Set<string>();
  const simulator = await startHttpSimulator(
    {
      type: 'apns',
      fields: () => ({ ...ACCOUNT, key: KEYS.privateKey.export({ type: 'pkcs8', format: 'pem' }) }),
      path: /^\/3\/device\/[^/]+$/,
      isAuthorised({ headers }) {
        const jwt = headers.authorization?.replace('bearer ', '') ?? '';
        if (providerTokens.has(jwt)) return true;
        const { alg, kid, iss, iat } = readJwt(jwt, KEYS.publicKey) ?? {};
        const isValid = alg === 'ES256' && kid === ACCOUNT.keyId && iss === ACCOUNT.teamId && Number.isInteger(iat);
        if (isValid) providerTokens.add(jwt);
        return isValid;
      },
      read(request) {
        const headers = request.headers as Record<string, string | undefined>;
        const { 'apns-id': reference = nextId(), 'apns-collapse-id': collapseKey } = headers;
        if (headers['apns-topic'] !== ACCOUNT.bundleId) return error(400, 'DeviceTokenNotForTopic');
        if (headers['apns-push-type'] !== 'alert') return error(400, 'InvalidPushType');
        if (!/^\d+$/.test(headers['apns-expiration'] ?? '0')) return error(400, 'BadExpirationDate');
        if (Buffer.byteLength(collapseKey ?? '') > 64) return error(400, 'BadCollapseId');
        if (request.body.length > 4096) return REFUSALS.BAD_CONTENT;
        const { aps, notificationId, link, ...data } = jsonOf(request);
        const ttlSeconds = Number(headers['apns-expiration']) - Date.now() / 1000;
        const content = { subject: aps.alert.title, text: aps.alert.body, link, data, collapseKey };
        return [{ to: request.url.split('/')[3], ...content, notificationId, ttlSeconds, headers: {}, reference }];
      },
      isAddress: (to) => /^[0-9a-f]+$/i.test(to),
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference }]) => ({ status: 200, headers: { 'apns-id': reference } }),
    },
    options,
    server,
  );
  return Object.assign(simulator, { server, providerTokens });
}
