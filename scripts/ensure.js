// Makes a fresh clone ready for `npm start`, `npm test` and the rest: installs if need be, and builds what is stale.
const { spawnSync } = require('child_process');
const fs = require('fs');
const path = require('path');

const root = path.join(__dirname, '..');
const at = (name) => path.join(root, name);

function changedAt(file) {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat?.mtimeMs ?? 0;
  return Math.max(stat.mtimeMs, ...fs.readdirSync(file).map((name) => changedAt(path.join(file, name))));
}

/** Runs the commands unless `stamp` is newer than every input. */
function make(what, stamp, inputs, commands) {
  if (changedAt(at(stamp)) >= Math.max(...inputs.map((input) => changedAt(at(input))))) return;
  console.error(`${what}...`);
  for (const command of commands) {
    const { status } = spawnSync(command, {
      cwd: root,
      shell: true,
      stdio: ['ignore', 2, 2],
      env: { ...process.env, TIDINGS_ENSURING: '1' },
    });
    if (status !== 0) process.exit(status ?? 1);
  }
  fs.writeFileSync(at(stamp), '');
}

// `npm ci` below runs the `prepare` script, which is this one again.
if (!process.env.TIDINGS_ENSURING) {
  if (!process.argv.includes('--installed')) {
    // A `before` date in the user's npm settings would hide the few locked packages that are newer than it.
    make(
      'Installing',
      'node_modules/.installed',
      ['package-lock.json'],
      ['npm ci --before=null --include=dev --no-audit --no-fund'],
    );
  } else {
    fs.writeFileSync(at('node_modules/.installed'), '');
  }
  const [node, tsc] = [process.execPath, at('node_modules/typescript/bin/tsc')].map((file) => JSON.stringify(file));
  make('Building the server', 'dist/.server', ['src', 'tsconfig.json'], [`${node} ${tsc} -p .`]);
  make('Building the console', 'dist/.console', ['console', 'schema.graphql'], [`${node} console/build.js`]);
}
