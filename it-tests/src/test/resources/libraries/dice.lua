-- Seeded values for the scripts that follow. ARGV is a seed and a number of rounds.
local state, rounds = ARGV[1] + 1, tonumber(ARGV[2])

local function below(bound)
  state = state * 48271 % 2147483647
  return state % bound
end

local function pick(choices) return choices[below(#choices) + 1] end

local function joined(count, part)
  local parts = {}
  for i = 1, count do parts[i] = part() end
  return table.concat(parts)
end

local function byte() return string.char(below(256)) end

local function text()
  if below(40) == 0 then return string.rep(byte(), pick {31, 32, 255, 256, 65535, 65536}) end
  return joined(below(8), function() return below(3) == 0 and byte() or pick {'a', '/', '"', '\\', '\n'} end)
end

local function number()
  local kind = below(4)
  if kind == 0 then return pick {1, -1} * 2 ^ below(65) + below(3) - 1 end
  if kind == 1 then return (below(2000001) - 1000000) * 10 ^ (below(40) - 22) end
  if kind == 2 then return below(2147483646) / (1 + below(999)) end
  return below(600) - 300
end

-- Valkey hashes strings in its own way, so their order as keys cannot be compared.
local sameOrderEverywhere = false

local function field(place, size)
  return sameOrderEverywhere and size > 1 and place + 0.5 or joined(below(4), byte)
end

local function value(depth, scalar)
  local kind = below(depth > 0 and 6 or 4)
  if kind < 2 then return scalar() end
  if kind == 2 then return text() end
  if kind == 3 then return below(2) == 0 end
  local made, size = {}, below(10) == 0 and 14 + below(4) or below(4)
  for i = 1, size do
    made[kind == 4 and i or field(i, size)] = value(depth - 1, scalar)
  end
  return made
end

-- Loses, gains or changes a few bytes.
local function damaged(bytes, part)
  for _ = 1, below(3) do
    local at = below(#bytes + 1)
    bytes = bytes:sub(1, at) .. joined(below(2), part) .. bytes:sub(at + 1 + below(3))
  end
  return bytes
end

local function jsonPart()
  return pick {
    '{', '}', '[', ']', ',', ':', '"', '"a"', ' ', '\n', '\\', '\\n', '\\u', '\\u00e9', '\\ud83d', '\\ude00',
    '\\ud83d\\ude00', '0', '1', '12', '-', '+', '.', 'e', 'E-', '0x', 'p', 'F', 'inf', 'Infinity', 'nan', '(', ')',
    'true', 'false', 'null', 'nu', byte(),
  }
end

-- One text for equal values, with every digit.
local function show(it)
  if type(it) == 'number' then return it ~= it and 'nan' or string.format('%.17g', it) end
  if type(it) == 'string' then return #it > 200 and redis.sha1hex(it) or '"' .. it .. '"' end
  if type(it) ~= 'table' then return type(it) == 'boolean' and tostring(it) or type(it) end
  local entries = {}
  for key, item in pairs(it) do entries[#entries + 1] = redis.sha1hex(show(key) .. '=' .. show(item)) end
  table.sort(entries)
  return '{' .. #it .. ' ' .. table.concat(entries, ',') .. '}'
end
