-- Compare-and-set on one record, safe to send again.
-- ARGV: the version that was read, the new version, the state, and for how many
-- seconds to remember this commit. Returns 1 if it is in, and 0 if it lost.
local key, expected, token, state, memory = KEYS[1], ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local found = redis.call('HMGET', key, 'done:' .. token, 'version', 'oldest', 'newest')
if found[1] then return 1 end
if (found[2] or '') ~= expected then return 0 end

local now = tonumber(redis.call('TIME')[1])
local oldest, newest = tonumber(found[3] or 1), tonumber(found[4] or 0) + 1
local forget = {}
while oldest < newest and #forget < 200 do
  local slot = string.format('log:%d', oldest)
  local done = 'done:' .. (redis.call('HGET', key, slot) or '')
  if tonumber(redis.call('HGET', key, done) or 0) >= now then break end
  table.insert(forget, slot)
  table.insert(forget, done)
  oldest = oldest + 1
end
-- The commit is the last write and a single one: an error must mean that it is not in.
if #forget > 0 then redis.call('HDEL', key, unpack(forget)) end
redis.call('HSET', key, 'format', 1, 'state', state, 'version', token,
  'done:' .. token, now + memory, string.format('log:%d', newest), token, 'oldest', oldest, 'newest', newest)
return 1
