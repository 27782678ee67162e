-- The queue of writers. Whoever is first in it holds the lease.
local key = KEYS[1]

-- How many milliseconds a writer may go unseen. lease.go renews well within it.
local LEASE = 2000

-- Keeps ticket in the queue, which it joins at the back, or else takes it out.
-- Returns how many writers are ahead of it.
local function updateQueue(ticket, stays)
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local own = string.format('%s@%.0f', ticket, now)
  local entries, ahead = {}, nil
  for other, seen in string.gmatch(redis.call('HGET', key, 'queue') or '', '(%w+)@(%d+)') do
    -- A writer further back holds nobody up, so it may be late without losing its place.
    local allowed = #entries == 0 and LEASE or 10 * LEASE
    if other == ticket then
      ahead = #entries
      if stays then table.insert(entries, own) end
    elseif math.abs(now - seen) < allowed then -- abs, as the clock may be set back
      table.insert(entries, other .. '@' .. seen)
    end
  end
  if stays and not ahead then
    ahead = #entries
    table.insert(entries, own)
  end

  -- The queue is not worth a sync to disk, nor a message to the replicas.
  pcall(redis.set_repl, redis.REPL_NONE)
  -- Once a script has deleted something, a full server lets it write.
  if not stays then redis.call('HDEL', key, 'queue') end
  if #entries > 0 then redis.call('HSET', key, 'queue', table.concat(entries, ' ')) end
  return ahead
end
