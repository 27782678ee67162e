-- The parts of a state's history. Each is kept in pages, so that an append rewrites only the last.

-- As pageSize in parts.go.
local PAGE = 8000

local function sizeField(name) return 'part:' .. name end
local function pageField(name, number) return string.format('part:%s:%d', name, number) end

-- What this run will do to the fields: a value sets one, and false deletes it.
local planned = {}

local function readField(field)
  if planned[field] ~= nil then return planned[field] end
  return redis.call('HGET', key, field)
end

local function partNames()
  local names = {}
  for name in string.gmatch(readField('parts') or '', '%S+') do table.insert(names, name) end
  return names
end

local function planToDropPages(name, first)
  for number = first, math.ceil((readField(sizeField(name)) or 0) / PAGE) - 1 do
    planned[pageField(name, number)] = false
  end
end

-- Plans to keep the first bytes of a part, as many as at says, and to add data to them.
local function planToAppend(name, at, data)
  local size = readField(sizeField(name))
  if at > tonumber(size or 0) then error('the history has lost the end of ' .. name, 0) end
  if not size then
    local names = partNames()
    table.insert(names, name)
    planned.parts = table.concat(names, ' ')
  end
  local number, kept = math.floor(at / PAGE), at % PAGE
  local start = kept > 0 and string.sub(readField(pageField(name, number)) or '', 1, kept) or ''
  if #start < kept then error('the history has lost a page of ' .. name, 0) end

  planToDropPages(name, number)
  for from = -kept, #data - 1, PAGE do
    planned[pageField(name, number)] = start .. string.sub(data, math.max(from, 0) + 1, from + PAGE)
    start = ''
    number = number + 1
  end
  planned[sizeField(name)] = string.format('%.0f', at + #data)
end

local function planToRemove(isRemoved)
  local left = {}
  for _, name in ipairs(partNames()) do
    if isRemoved(name) then
      planToDropPages(name, 0)
      planned[sizeField(name)] = false
    else
      table.insert(left, name)
    end
  end
  planned.parts = #left > 0 and table.concat(left, ' ')
end

-- Plans the field that a reader fetches with the state: the sizes of the parts that have
-- just grown. So it knows where the history of that state ends, however busy the writers are.
local function planLatestSizes(hasGrown)
  local sizes = {}
  for name in pairs(hasGrown) do
    local size = planned[sizeField(name)]
    if size then table.insert(sizes, name .. '=' .. size) end
  end
  planned['parts-latest'] = readField('parts') and table.concat(sizes, ' ')
end
