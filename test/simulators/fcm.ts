import { generateKeyPairSync, KeyPairKeyObjectResult } from 'node:crypto';
import { formOf, jsonOf, startHttpSimulator } from './http-simulator';
import { readJwt } from './jwt';
import { nextId, SimulatorOptions } from './simulator';

const PROJECT = 'simulated-project';
const CLIENT = 'tidings@simulated-project.example.com';
const RESERVED_KEY = /^(from|message_type|gcm|google.*)$/;

function error(code: number, status: string, message: string, errorCode?: string) {
  const details = errorCode && [{ '@type': 'type.googleapis.com/google.firebase.fcm.v1.FcmError', errorCode }];
  return { status: code, body: { error: { code, message, status, details } } };
}

const invalid = (message: string) => error(400, 'INVALID_ARGUMENT', message, 'INVALID_ARGUMENT');

const REFUSALS = {
  ERROR: error(503, 'UNAVAILABLE', 'The service is currently unavailable.', 'UNAVAILABLE'),
  THROTTLE: {
    ...error(429, 'RESOURCE_EXHAUSTED', 'Quota exceeded.', 'QUOTA_EXCEEDED'),
    headers: { 'retry-after': '1' },
  },
  UNAUTHORIZED: error(401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.'),
  BAD_ADDRESS: error(404, 'NOT_FOUND', 'Requested entity was not found.', 'UNREGISTERED'),
  BAD_CONTENT: invalid('Message is too big'),
};

let keys: KeyPairKeyObjectResult | undefined;

/** It is also the endpoint that issues access tokens. */
export async function startFcm(options: SimulatorOptions = {}) {
  const { publicKey, privateKey } = (keys ??= generateKeyPairSync('rsa', { modulusLength: 2048 }));
  const private_key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const accessTokens = new Set<string>();
  const simulator = await startHttpSimulator(
    {
      type: 'fcm',
      fields: () => ({ serviceAccount: { project_id: PROJECT, client_email: CLIENT, private_key } }),
      path: new RegExp(`^/v1/projects/${PROJECT}/messages:send$`),
      other(request) {
        if (request.url !== '/o/oauth2/token') return undefined;
        if (readJwt(formOf(request).assertion, publicKey)?.iss !== CLIENT) {
          return { status: 400, body: { error: 'invalid_grant', error_description: 'Invalid JWT' } };
        }
        const access_token = nextId();
        accessTokens.add(access_token);
        return { status: 200, body: { access_token, expires_in: 3600 } };
      },
      isAuthorised: ({ headers }) => accessTokens.has(headers.authorization?.replace('Bearer ', '') ?? ''),
      read(request) {
        const { token, notification, data: all = {}, android } = jsonOf(request).message;
        if (Buffer.byteLength(JSON.stringify([notification, all])) > 4096) return REFUSALS.BAD_CONTENT;
        if (Object.keys(all).some((key) => RESERVED_KEY.test(key) || typeof all[key] !== 'string'))
          return invalid('Bad data');
        const ttlSeconds = Number(/^(\d+)s$/.exec(android?.ttl ?? '2419200s')?.[1]);
        if (!(ttlSeconds <= 2_419_200)) return invalid('Invalid TTL');
        const { notificationId, link, ...data } = all;
        const content = {
          subject: notification.title,
          text: notification.body,
          link,
          data,
          collapseKey: android?.collapse_key,
        };
        const reference = `projects/${PROJECT}/messages/${nextId(16)}`;
        return [{ to: token, ...content, notificationId, ttlSeconds, headers: {}, reference }];
      },
      isAddress: (to) => to !== '',
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference }]) => ({ status: 200, body: { name: reference } }),
    },
    options,
  );
  return Object.assign(simulator, { accessTokens });
}
