import { describe, expect, it } from 'vitest';
import { sandboxProviders } from '../../src/dispatch/providers/providers-file';
import { SANDBOX_ADDRESSES } from '../../src/dispatch/providers/sandbox';
import { CHANNELS } from '../../src/domain/vocabulary';
import { eventually } from '../support/wait';
import { messageFor, useProviders } from './harness';

const { create } = useProviders();

it('serves every channel and platform when there is no providers file', () => {
  expect(sandboxProviders()).toMatchObject(
    CHANNELS.map((channel) => ({ name: 'sandbox', type: 'sandbox', channel, platform: undefined })),
  );
});

for (const channel of CHANNELS) {
  const special = (fate: keyof typeof SANDBOX_ADDRESSES) => ({
    ...messageFor(channel, 1),
    to: SANDBOX_ADDRESSES[fate][channel],
  });

  describe(channel, () => {
    it('accepts all but its special addresses, and bounces one later', async () => {
      const { provider, reported } = await create({ type: 'sandbox', channel });
      const outcomes = await provider.send([
        messageFor(channel),
        special('invalid'),
        special('unavailable'),
        special('bounce'),
      ]);
      expect(outcomes.map(({ kind }) => kind)).toEqual(['ACCEPTED', 'ADDRESS', 'RETRY', 'ACCEPTED']);
      await eventually(() => reported.length > 0);
      expect(reported).toMatchObject([{ kind: 'HARD_BOUNCE', notificationId: special('bounce').notificationId }]);
    });

    it('hangs for one address without holding up the rest', async () => {
      const { provider } = await create({ type: 'sandbox', channel, timeoutMs: 20 });
      expect(await provider.send([messageFor(channel), special('hang')])).toMatchObject([
        { kind: 'ACCEPTED' },
        { kind: 'NOT_TRIED' },
      ]);
      expect(await provider.send([special('hang')])).toMatchObject([{ kind: 'UNKNOWN' }]);
    });
  });
}
