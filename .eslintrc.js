/** Each folder of `src` may import only from those listed before it. */
const LAYERS = [['domain'], ['platform'], ['projections'], ['commands'], ['dispatch'], ['graphql', 'http'], ['cli']];

const IMPURE_MODULES = ['fs', 'fs/*', 'net', 'http', 'https', 'os', 'child_process', 'crypto', 'timers', 'timers/*'];

const importRules = LAYERS.slice(0, -1).map((folders, index) => {
  const later = LAYERS.slice(index + 1).flat();
  const patterns = [
    { group: later.map((name) => `**/${name}/**`), message: `${folders.join(' and ')} may not import a later layer.` },
  ];
  if (folders.includes('domain')) {
    patterns.push({ group: IMPURE_MODULES.map((name) => `node:${name}`), message: 'The domain is pure.' });
  }
  return {
    files: folders.map((name) => `src/${name}/**`),
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

module.exports = {
  root: true,
  parser: '@typescript-eslint/parser',
  plugins: ['@typescript-eslint'],
  extends: ['eslint:recommended', 'plugin:@typescript-eslint/recommended'],
  env: { node: true, es2021: true },
  ignorePatterns: ['dist', 'console/src/generated'],
  rules: {
    eqeqeq: ['error', 'always', { null: 'ignore' }],
    'no-constant-condition': ['error', { checkLoops: false }],
    '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
  },
  overrides: [
    ...importRules,
    {
      files: ['src/**', 'console/src/**'],
      rules: {
        '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
        '@typescript-eslint/no-explicit-any': 'error',
      },
    },
    {
      files: ['src/domain/**'],
      rules: {
        'no-restricted-globals': ['error', 'process', 'setTimeout', 'setInterval', 'performance'],
        'no-restricted-properties': [
          'error',
          { object: 'Date', property: 'now' },
          { object: 'Math', property: 'random' },
        ],
      },
    },
    { files: ['console/src/**'], env: { browser: true }, extends: ['plugin:react-hooks/recommended'] },
    { files: ['*.js'], rules: { '@typescript-eslint/no-var-requires': 'off' } },
    {
      files: ['test/**', 'bench/**'],
      rules: { '@typescript-eslint/no-explicit-any': 'off', '@typescript-eslint/no-non-null-assertion': 'off' },
    },
  ],
};
