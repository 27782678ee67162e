-- The tokens of recent writes, by which one that is sent again is recognised.

local function isRemembered(token)
  return redis.call('HGET', key, 'done:' .. token) ~= false
end

local function append(list, ...)
  for _, item in ipairs({...}) do table.insert(list, item) end
end

local function readLog()
  local ends = redis.call('HMGET', key, 'oldest', 'newest')
  return tonumber(ends[1] or 1), tonumber(ends[2] or 0), tonumber(redis.call('TIME')[1])
end

local function slot(number) return string.format('log:%d', number) end

-- Returns the token in one slot of the log, and until when it must be remembered.
local function readSlot(number)
  local token = redis.call('HGET', key, slot(number)) or ''
  return token, tonumber(redis.call('HGET', key, 'done:' .. token) or 0)
end

-- Plans to remember a token for some seconds, and to forget the oldest ones. It writes
-- nothing, but returns fields and values to set, fields to delete, and the forgotten tokens.
local function planToRemember(token, seconds)
  local oldest, newest, now = readLog()
  local expiry = now + seconds
  local toSet, toDelete, forgotten = {}, {}, {}
  local function addToLog(added)
    newest = newest + 1
    append(toSet, slot(newest), added)
  end

  for number = oldest, math.min(newest, oldest + 99) do
    local old, oldExpiry = readSlot(number)
    if oldExpiry < now then
      append(toDelete, 'done:' .. old)
      append(forgotten, old)
    elseif oldExpiry > expiry then
      addToLog(old) -- to the back, or it would keep all that follow it
    else
      break
    end
    append(toDelete, slot(number))
    oldest = number + 1
  end
  addToLog(token)
  append(toSet, 'done:' .. token, expiry, 'oldest', oldest, 'newest', newest)
  return toSet, toDelete, forgotten
end

-- Runs HSET or HDEL with a list of arguments, in portions since unpack has a limit.
local function runOn(command, list)
  for first = 1, #list, 1000 do
    redis.call(command, key, unpack(list, first, math.min(first + 999, #list)))
  end
end

local function remember(token, seconds)
  local toSet, toDelete, forgotten = planToRemember(token, seconds)
  runOn('HSET', toSet)
  runOn('HDEL', toDelete)
  return forgotten
end

-- Returns the fields of the whole log, or nil while any token must be remembered.
local function expiredLog()
  local oldest, newest, now = readLog()
  local fields = {'oldest', 'newest'}
  for number = newest, oldest, -1 do
    local token, expiry = readSlot(number)
    if expiry >= now then return nil end
    append(fields, slot(number), 'done:' .. token)
  end
  return fields
end
