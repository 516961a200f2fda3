import { defineConfig } from 'vitest/config';

export default defineConfig({
  // graphql ships as both CommonJS and ES modules, and refuses types made by its other copy.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/services-setup.ts'],
    testTimeout: 90_000,
    hookTimeout: 120_000,
    minThreads: 3,
    maxThreads: 3,
  },
});
