import { KeyObject, verify } from 'node:crypto';

/** The header and claims of an RS256 or ES256 token, if this key signed it. */
export function readJwt(jwt: string, key: KeyObject) {
  const [header, claims, signature = ''] = jwt.split('.');
  const signed = Buffer.from(`${header}.${claims}`);
  if (!verify('sha256', signed, { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature, 'base64url')))
    return undefined;
  return Object.assign({}, ...[header, claims].map((part) => JSON.parse(Buffer.from(part, 'base64url').toString())));
}
