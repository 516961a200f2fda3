import { createHash, createHmac } from 'node:crypto';
import { WireRequest } from './http-simulator';

export const AWS_ACCOUNT = { region: 'eu-west-1', accessKeyId: 'SIMULATEDKEYID', secretAccessKey: 'simulated-secret' };

const hash = (value: string | Buffer) => createHash('sha256').update(value).digest('hex');
const hmac = (key: Buffer, value: string) => createHmac('sha256', key).update(value).digest();

/** Checks Signature Version 4, for a request with no query. */
export function isSignedFor(service: string, { method, url, headers, body }: WireRequest) {
  const [, keyId, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/\S+ SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization ?? '') ??
    [];
  if (keyId !== AWS_ACCOUNT.accessKeyId) return false;
  const time = String(headers['x-amz-date']);
  const scope = [time.slice(0, 8), AWS_ACCOUNT.region, service, 'aws4_request'];
  const lines = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const request = [method, url, '', lines.join(''), names, hash(body)].join('\n');
  const key = scope.reduce(hmac, Buffer.from(`AWS4${AWS_ACCOUNT.secretAccessKey}`));
  return signature === hmac(key, ['AWS4-HMAC-SHA256', time, scope.join('/'), hash(request)].join('\n')).toString('hex');
}
