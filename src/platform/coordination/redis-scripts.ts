/** Keys: the bucket. Arguments: tokens a second, burst, wanted, reserve. Answers: granted, wait in ms. */
const takeTokens = `
local perMs, burst, wanted, reserve = ARGV[1] / 1000, tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local last = redis.call('HMGET', KEYS[1], 'tokens', 'at')
local tokens = burst
if last[1] then tokens = math.min(burst, last[1] + math.max(0, now - last[2]) * perMs) end
local granted = math.floor(math.min(wanted, tokens - reserve))
if granted <= 0 then return {0, math.max(0, math.ceil((reserve + 1 - tokens) / perMs))} end
redis.call('HSET', KEYS[1], 'tokens', tokens - granted, 'at', now)
redis.call('PEXPIRE', KEYS[1], math.ceil(burst / perMs))
return {granted, 0}`;

/**
 * Keys: the counters, each a sorted set of members by time of admission. Arguments: now, then member, limit and window
 * for each key. Expired members are dropped only from a set that looks full, so the usual case takes three commands.
 */
const admit = `
local now, answers = tonumber(ARGV[1]), {}
for i, key in ipairs(KEYS) do
  local member, limit, window = ARGV[3 * i - 1], tonumber(ARGV[3 * i]), ARGV[3 * i + 1]
  local added = redis.call('ZADD', key, 'NX', ARGV[1], member) == 1
  if not added and tonumber(redis.call('ZSCORE', key, member)) <= now - window then
    redis.call('ZADD', key, ARGV[1], member)
    added = true
  end
  answers[i] = false
  if added then
    local count = redis.call('ZCARD', key)
    if count > limit then count = count - redis.call('ZREMRANGEBYSCORE', key, '-inf', now - window) end
    if count > limit then
      redis.call('ZREM', key, member)
      local nextToLeave = redis.call('ZRANGE', key, count - 1 - limit, count - 1 - limit, 'WITHSCORES')
      answers[i] = (nextToLeave[2] or now) + window
    else
      redis.call('PEXPIRE', key, window)
    end
  end
end
return answers`;

/** Keys: the lock. Arguments: owner, time to live in ms. */
const lock = `
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1`;

/** Keys: the lock. Arguments: owner. */
const unlock = `
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

/** ioredis sends a script's text again whenever the server does not know it. */
export const SCRIPTS = {
  takeTokens: { lua: takeTokens, numberOfKeys: 1 },
  admit: { lua: admit },
  lock: { lua: lock, numberOfKeys: 1 },
  unlock: { lua: unlock, numberOfKeys: 1 },
};

export interface Scripts {
  takeTokens(key: string, perSecond: number, burst: number, wanted: number, reserve: number): Promise<[number, number]>;
  admit(keyCount: number, keys: string[], now: number, perKey: (string | number)[]): Promise<(number | null)[]>;
  lock(key: string, owner: string, ttlMs: number): Promise<0 | 1>;
  unlock(key: string, owner: string): Promise<null>;
}
