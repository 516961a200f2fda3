import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createSeal } from '../../src/platform/keys/seal';

describe('sealing', () => {
  const seal = createSeal('one', randomBytes(32));

  it('gives back any value, and never seals it the same way twice', () => {
    const property = fc.property(fc.json(), (json) => {
      const value = JSON.parse(json);
      expect(JSON.stringify(seal.open(seal.seal(value)))).toBe(JSON.stringify(value));
      expect(seal.seal(value)).not.toBe(seal.seal(value));
    });
    fc.assert(property, { seed: 1 });
  });

  it("tells an erased key's text from text that was tampered with", () => {
    const sealed = seal.seal('a name');
    expect(createSeal('two', randomBytes(32)).open(sealed)).toBeUndefined();
    expect(() => seal.open(sealed.slice(0, 22) + (sealed[22] === 'A' ? 'B' : 'A') + sealed.slice(23))).toThrow();
  });
});
