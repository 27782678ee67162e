-- The operations. ARGV is the name of one, and its arguments. Each is safe to run
-- again, and returns a list of texts, of which the first says how it went.
local operations = {}

-- Whether the write is in. An error before that is a refusal, and one after it harmless.
local isWritten = false

-- Returns what a write must expect: the token of the last commit or deletion, if any.
local function readVersion()
  local found = redis.call('HMGET', key, 'format', 'version', 'deleted')
  if found[1] and found[1] ~= '1' then error('the record is of another format', 0) end
  return found[2] or found[3] or ''
end

-- Returns the answer to a write that must not go ahead, or nil.
local function verdictOn(expected, token)
  if isRemembered(token) then return {'written'} end
  if readVersion() ~= expected or isRemembered('withdrawn:' .. token) then return {'lost'} end
end

-- Builds the new state. splice.go says what steps and fresh hold.
local function splice(steps, fresh)
  if steps == '' then return fresh end
  local old = redis.call('HGET', key, 'state')
  local pieces, used = {}, 0
  for position = 1, #steps, 12 do
    local taken, offset, size = struct.unpack('<I4I4I4', steps, position)
    if offset + size > #old then error('the state was changed without a new version', 0) end
    if taken > 0 then table.insert(pieces, string.sub(fresh, used + 1, used + taken)) end
    table.insert(pieces, string.sub(old, offset + 1, offset + size))
    used = used + taken
  end
  table.insert(pieces, string.sub(fresh, used + 1))
  return table.concat(pieces)
end

function operations.queue(ticket)
  local version = readVersion()
  return {'queued', tostring(updateQueue(ticket, true)), version}
end

-- A holder whose write is in holds nobody up while it waits to hear so.
function operations.renew(ticket, token)
  updateQueue(ticket, not isRemembered(token))
  return {'renewed'}
end

function operations.leave(ticket)
  updateQueue(ticket, false)
  return {'left'}
end

function operations.commit(ticket, expected, token, seconds, steps, fresh)
  local verdict = verdictOn(expected, token)
  if verdict then return verdict end
  local toSet, toDelete = planToRemember(token, seconds)
  append(toSet, 'format', 1, 'version', token, 'state', splice(steps, fresh))
  -- One write, and the first: a full server refuses only a script that has not yet written.
  redis.call('HSET', key, unpack(toSet))
  isWritten = true
  append(toDelete, 'deleted')
  deleteFields(toDelete)
  updateQueue(ticket, false)
  return {'written'}
end

-- The tokens stay, so that a write from before the deletion is still recognised.
function operations.delete(ticket, expected, token, seconds)
  local verdict = verdictOn(expected, token)
  if verdict then return verdict end
  redis.call('HDEL', key, 'format', 'version', 'state')
  isWritten = true
  redis.call('HSET', key, 'deleted', token)
  remember(token, seconds)
  updateQueue(ticket, false)
  return {'written'}
end

-- Settles a write that was never answered: if it is not in, it never will be.
function operations.withdraw(token, seconds)
  if isRemembered(token) then return {'written'} end
  remember('withdrawn:' .. token, seconds)
  return {'lost'}
end

-- Adds to the list of deletions, which is a log of tokens too, and returns those that are due.
function operations.enlist(deletion, seconds)
  return {'enlisted', unpack(remember(deletion, seconds))}
end

-- Removes what a deletion left, once nobody can need it.
function operations.sweep()
  local fields = not redis.call('HGET', key, 'version') and expiredLog()
  if not fields then return {'kept'} end
  append(fields, 'deleted')
  deleteFields(fields)
  updateQueue('', false) -- for the writers that died in it
  return {'swept'}
end

local succeeded, result = pcall(operations[ARGV[1]], unpack(ARGV, 2))
if succeeded then return result end
if isWritten then return {'written'} end
return {'refused', type(result) == 'table' and result.err or tostring(result)}
