// Generates the console's types from schema.graphql, then bundles it into dist/console. `--types` stops after the types.
const path = require('node:path');

function generateTypes() {
  return require('@graphql-codegen/cli').generate({
    silent: true,
    schema: '../schema.graphql',
    documents: 'src/**/*.graphql',
    generates: {
      'src/generated/graphql.ts': { plugins: ['typescript', 'typescript-operations', 'typed-document-node'] },
    },
    config: {
      enumsAsTypes: true,
      skipTypename: true,
      dedupeFragments: true,
      strictScalars: true,
      scalars: { JSON: 'unknown', DateTime: 'string' },
    },
  });
}

function bundle() {
  // Vite takes React's development build if the caller's NODE_ENV says so.
  process.env.NODE_ENV = 'production';
  return require('vite').build({
    configFile: false,
    root: __dirname,
    logLevel: 'warn',
    resolve: { alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' } },
    esbuild: {
      jsxFactory: '_jsx',
      jsxFragment: '_Fragment',
      jsxInject: "import { createElement as _jsx, Fragment as _Fragment } from 'react'",
    },
    build: { outDir: path.join(__dirname, '..', 'dist', 'console'), emptyOutDir: true, reportCompressedSize: false },
  });
}

process.chdir(__dirname);
generateTypes()
  .then(() => (process.argv.includes('--types') ? undefined : bundle()))
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
