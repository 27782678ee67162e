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

-- The server hashes every string that it makes, and table.concat makes long ones on its way.
-- One expression makes only the result, which saves a quarter of the time of a small edit.
local function join(pieces)
  if #pieces > 6 then return table.concat(pieces) end
  local function piece(number) return pieces[number] or '' end
  return piece(1) .. piece(2) .. piece(3) .. piece(4) .. piece(5) .. piece(6)
end

local old -- the state that a commit finds

-- Whether that is the one which the client has: see fingerprint in commit.go.
local function isAsRead(fingerprint)
  return fingerprint == (#fingerprint == 40 and redis.sha1hex(old) or tostring(#old))
end

-- Builds a text from the state. splice.go says what steps and fresh hold.
local function splice(steps, fresh)
  if steps == '' then return fresh end
  local pieces, used = {}, 0
  for position = 1, #steps, 12 do
    local taken, offset, size = struct.unpack('<I4I4I4', steps, position)
    if taken > 0 then table.insert(pieces, string.sub(fresh, used + 1, used + taken)) end
    table.insert(pieces, string.sub(old, offset + 1, offset + size))
    used = used + taken
  end
  table.insert(pieces, string.sub(fresh, used + 1))
  return join(pieces)
end

-- Does what is planned, remembers the token, and gives up the lease.
local function carryOut(ticket, token, seconds, addsData)
  local toSet, toDelete = planToRemember(token, seconds)
  for field, value in pairs(planned) do
    if value then append(toSet, field, value) else append(toDelete, field) end
  end
  -- A full server refuses only a script that has not yet written. So it refuses
  -- all of a write that adds data, and none of one that only removes.
  if addsData then
    runOn('HSET', toSet)
    isWritten = true
    runOn('HDEL', toDelete)
  else
    runOn('HDEL', toDelete)
    isWritten = true
    runOn('HSET', toSet)
  end
  release(ticket)
  return {'written'}
end

function operations.queue(ticket, insists)
  local version = readVersion()
  return {'queued', tostring(takeOrQueue(ticket, insists == 'true')), version}
end

-- A holder whose write is in holds nobody up while it waits to hear so.
function operations.renew(ticket, token)
  if isRemembered(token) then release(ticket) else renewLease(ticket) end
  return {'renewed'}
end

function operations.leave(ticket)
  release(ticket)
  return {'left'}
end

-- mode says whether to keep or replace the state, and removed names parts. Each four
-- further arguments are an append: the part, how much of it to keep, steps and fresh.
function operations.commit(ticket, expected, token, seconds, fingerprint, mode, steps, fresh, removed, ...)
  local verdict = verdictOn(expected, token)
  if verdict then return verdict end
  old = redis.call('HGET', key, 'state') or ''
  if not isAsRead(fingerprint) then return {'lost'} end

  local appends, hasGrown = {...}, {}
  for i = 1, #appends, 4 do
    planToAppend(appends[i], tonumber(appends[i + 1]), splice(appends[i + 2], appends[i + 3]))
    hasGrown[appends[i]] = true
  end
  if removed ~= '' then
    local isRemoved = {}
    for name in string.gmatch(removed, '%S+') do isRemoved[name] = true end
    planToRemove(function(name) return isRemoved[name] end)
  end
  if #appends > 0 or removed ~= '' then planLatestSizes(hasGrown) end
  if mode == 'replace' then
    planned.format, planned.state = 1, splice(steps, fresh)
  end
  if mode == 'replace' or readField('version') then
    planned.version, planned.deleted = token, false
  else
    planned.deleted = token
  end
  return carryOut(ticket, token, seconds, mode == 'replace' or #appends > 0)
end

-- The tokens stay, so that a write from before the deletion is still recognised.
function operations.delete(ticket, expected, token, seconds)
  local verdict = verdictOn(expected, token)
  if verdict then return verdict end
  planToRemove(function() return true end)
  planLatestSizes({})
  planned.format, planned.version, planned.state, planned.deleted = false, false, false, token
  return carryOut(ticket, token, seconds, false)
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
  runOn('HDEL', fields)
  release('nobody')
  return {'swept'}
end

local succeeded, result = pcall(operations[ARGV[1]], unpack(ARGV, 2))
-- Or the server would keep several copies of a large state, which maxmemory does not count.
if old and #old > 4000000 then
  old, planned = nil, nil
  pcall(collectgarbage)
end
if succeeded then return result end
if isWritten then return {'written'} end
return {'refused', type(result) == 'table' and result.err or tostring(result)}
