// Preloaded into the dispatchers by `--without-claim`: they then send without first appending `Attempted`.
const { join } = require('path');

const work = require(join(process.env.CHAOS_DIST, 'dispatch/lane/work'));
const { commitAll } = work;

work.commitAll = async (entries, decide) => {
  const claiming = entries.filter((entry) => decide(entry)[0]?.happening.type === 'Attempted');
  return claiming.length > 0 ? claiming : commitAll(entries, decide);
};
