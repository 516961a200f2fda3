import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { Kind, OperationDefinitionNode, parse, print } from 'graphql';
import { expect, test } from 'vitest';
import { startTidings } from '../support/app';
import { rawSocket } from './support';

const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md') && existsSync(path))
  .map((path) => ({ path, blocks: [...readFileSync(path, 'utf8').matchAll(/^ *```graphql\n(.*?)^ *```/gms)] }))
  .filter(({ blocks }) => blocks.length > 0);

for (const { path, blocks } of pages) {
  test(`the examples of ${path} run in order on a fresh server`, async () => {
    const tidings = await startTidings();
    try {
      const socket = await rawSocket(tidings.url, tidings.adminKey);
      for (const definition of blocks.flatMap(([, text]) => parse(text).definitions)) {
        expect(definition.kind).toBe(Kind.OPERATION_DEFINITION);
        const query = print(definition);
        const isLive = (definition as OperationDefinitionNode).operation === 'subscription';
        const { data, errors } = await (isLive ? socket.ask(query) : tidings.request(query));
        expect(errors, query).toBe(undefined);
        expect(JSON.stringify(data), query).not.toMatch(/"rejected":\[\{|"rejection":\{|"agrees":false/);
      }
    } finally {
      await tidings.stop();
    }
  });
}

test('docs/api.md explains every refusal code', () => {
  const [union] = readFileSync('src/domain/refusal.ts', 'utf8').split('export class');
  const codes = [...union.matchAll(/'([A-Z_]+)'/g)].map(([, code]) => code);
  const page = readFileSync('docs/api.md', 'utf8');
  expect(codes).toContain('FORBIDDEN');
  expect(codes.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
