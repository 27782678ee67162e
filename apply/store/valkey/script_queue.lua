-- The lease, and the queue of writers who wait for it. lease.go explains the rules.
local key = KEYS[1]

-- How many milliseconds a writer may go unseen. lease.go returns well within it.
local LEASE = 2000

-- Returns the time, the ticket of the lease's holder if it is alive, and the queue from
-- its first live writer on. Those behind it hold nobody up, so they may be late.
local function readQueue()
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local function isAlive(seen) return math.abs(now - seen) < LEASE end -- the clock may be set back

  local found = redis.call('HMGET', key, 'lease', 'queue')
  local holder, holderSeen = string.match(found[1] or '', '^(%w+)@(%d+)$')
  if holder and not isAlive(holderSeen) then holder = nil end
  local queue = found[2] or ''
  for start, seen in string.gmatch(queue, '()%w+@(%d+)!? ') do
    if isAlive(seen) then return now, holder, string.sub(queue, start) end
  end
  return now, holder, ''
end

local function entry(ticket, now) return string.format('%s@%.0f', ticket, now) end

-- Returns the queue ahead of a writer, and behind it. A newcomer is at the back.
local function splitAt(queue, ticket)
  local start = string.find(queue, ticket .. '@', 1, true)
  if not start then return queue, '' end
  return string.sub(queue, 1, start - 1), string.sub(queue, string.find(queue, ' ', start, true) + 1)
end

-- Sets one of the two fields, or deletes it if value is empty.
local function store(field, value)
  -- They are not worth a sync to disk, nor a message to the replicas.
  pcall(redis.set_repl, redis.REPL_NONE)
  if value == '' then
    redis.call('HDEL', key, field)
  else
    redis.call('HSET', key, field, value)
  end
end

-- Gives a writer the lease if it may have it, and otherwise keeps its place in the
-- queue. Returns 0 for the lease, 1 for the first place, and so on.
local function takeOrQueue(ticket, insists)
  local now, holder, queue = readQueue()
  local ahead, behind = splitAt(queue, ticket)
  local firstInsists = string.find(ahead, '^%w+@%d+! ')
  if holder == ticket or not holder and not firstInsists then
    store('lease', entry(ticket, now))
    store('queue', ahead .. behind)
    return 0
  end
  local mark = insists and ahead == '' and '! ' or ' '
  store('queue', ahead .. entry(ticket, now) .. mark .. behind)
  local _, countAhead = string.gsub(ahead, ' ', '')
  return countAhead + 1
end

-- Renews a writer's lease, or gives it back if a restart has forgotten it.
local function renewLease(ticket)
  local now, holder = readQueue()
  if holder == ticket or not holder then store('lease', entry(ticket, now)) end
end

-- Takes a writer's lease or its place in the queue away, with what dead writers have left.
local function release(ticket)
  local _, holder, queue = readQueue()
  if holder == ticket or not holder then store('lease', '') end
  local ahead, behind = splitAt(queue, ticket)
  store('queue', ahead .. behind)
end
