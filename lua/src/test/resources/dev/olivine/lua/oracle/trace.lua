-- Defines trace(source), which runs a random program and returns all that it showed.
-- Nothing that is shown may depend on an address.

local function describe(value, depth)
  local kind = type(value)
  if kind == 'string' then
    return string.format('%q', (value:gsub('%-nan', 'nan')))
  elseif kind == 'number' then
    return value ~= value and 'nan' or string.format('%.17g', value)
  elseif kind == 'table' and depth > 0 then
    local entries = {'#' .. #value}
    for k, v in pairs(value) do
      entries[#entries + 1] = describe(k == 0 and 0 or k, 0) .. '=' .. describe(v, depth - 1)
    end
    return '{' .. table.concat(entries, ' ') .. '}'
  end
  return (kind == 'boolean' or kind == 'nil') and tostring(value) or kind
end

local function trace(source)
  local lines, fuel = {}, 0

  local function show(...)
    local values = {}
    for i = 1, select('#', ...) do
      values[i] = describe((select(i, ...)), 2)
    end
    lines[#lines + 1] = table.concat(values, ', ')
    return ...
  end

  -- Every loop and function asks this, so that a program ends long before any stack is full.
  local function spent(refill)
    fuel = refill or fuel - 1
    return fuel < 0
  end

  -- Returns an object with every metamethod, each of which shows its arguments.
  local meta = {}
  for _, event in ipairs {'add', 'sub', 'mul', 'div', 'mod', 'pow', 'unm', 'concat', 'index', 'call'} do
    meta['__' .. event] = function(a, b, ...)
      show(event, type(a), type(b), select('#', ...))
      return #event, event
    end
  end
  for _, event in ipairs {'eq', 'lt', 'le'} do
    meta['__' .. event] = function(a, b) return show(event) and rawget(a, 1) < rawget(b, 1) and 0 or nil end
  end
  meta.__newindex = function(_, k, v) show('newindex', k, v) end
  meta.__tostring = function() return 'object' end
  local plain = {__lt = meta.__lt, __index = setmetatable({x = 1}, {__index = {y = 2}}), __newindex = {}}
  local function object(n) return setmetatable({n}, n % 3 == 0 and plain or meta) end

  G1, G2 = nil, nil
  local program, problem = loadstring(source, '=program')
  if not program then return problem end
  show(pcall(program, show, spent, object, nil, 7))
  return table.concat(lines, '\n')
end
