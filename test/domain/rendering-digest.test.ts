import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkTemplate } from '../../src/domain/rendering/check';
import { BUILT_IN_DIGEST, digestVariables } from '../../src/domain/rendering/digest';
import { describeContent, SAMPLE_USER } from '../../src/domain/rendering/preview';
import { createRenderer } from '../../src/domain/rendering/render';
import { checkVariables } from '../../src/domain/rendering/variables';
import { Channel } from '../../src/domain/vocabulary';

const render = createRenderer(BUILT_IN_DIGEST);
const member = (templateId: string, body: string) => ({
  templateId,
  content: { channel: 'PUSH' as const, title: body, body },
});

function digest(channel: Channel, members: ReturnType<typeof member>[]) {
  const variables = checkVariables(BUILT_IN_DIGEST, digestVariables(channel, members));
  return { ...describeContent(render({ channel, user: SAMPLE_USER, variables })), groups: variables.groups as any[] };
}

it('ships a template that passes its own check', () => {
  expect(checkTemplate(BUILT_IN_DIGEST)).toEqual([]);
});

it('groups by template and says how many more there are', () => {
  const members = [member('like', 'A'), member('reply', 'B'), member('like', 'C'), member('like', 'D')];
  expect(digest('SMS', members).text).toBe('4 new notifications:\n- A\n- C\n+1 more\n- B');
});

it('drops a link whole rather than cut it', () => {
  expect(digest('SMS', [member('a', `See https://example.com/${'x'.repeat(80)}`)]).text).toBe(
    '1 new notification:\n- See...',
  );
});

it('fits its channel and accounts for every member', () => {
  const words = fc.constantFrom('word ', 'x', '漢', '😀', '"', '€', '[1] ', '\n.');
  fc.assert(
    fc.property(words, fc.constantFrom(1, 7, 5000), fc.constantFrom(1, 2, 3, 4, 5000), (word, count, templates) => {
      const members = Array.from({ length: count }, (_, index) => member(`t${index % templates}`, word.repeat(300)));
      expect(digest('SMS', members).smsSegments).toBeLessThanOrEqual(2);
      expect(digest('PUSH', members).pushBytes).toBeLessThan(3000);
      expect(digest('EMAIL', members).groups.reduce((sum, { items, more }) => sum + items.length + more, 0)).toBe(
        count,
      );
    }),
    { seed: 1, numRuns: 100 },
  );
});
