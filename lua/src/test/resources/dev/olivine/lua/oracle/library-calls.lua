-- Calls a part of the standard library with seeded random arguments, and returns a line for each
-- call. The test puts the locals `subject`, `seed` and `count` in front.
local lines = {}

local function below(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local function pick(choices) return choices[below(#choices) + 1] end

local function join(choices, most)
  local text = ''
  for _ = 1, below(most + 1) do text = text .. pick(choices) end
  return text
end

local function show(...)
  local shown = {}
  for i = 1, select('#', ...) do
    local value = select(i, ...)
    local kind = type(value)
    shown[i] = kind == 'number' and ('%.17g'):format(value)
      or kind == 'string' and '<' .. value .. '>'
      or (kind == 'table' or kind == 'function') and kind
      or tostring(value)
  end
  return table.concat(shown, ' ')
end

local function try(name, f, ...)
  lines[#lines + 1] = name .. ' ' .. show(...) .. ' => ' .. show(pcall(f, ...))
end

local function number()
  local kind, sign = below(7), pick {1, 1, -1}
  local whole = below(2 ^ 26) * 2 ^ 27 + below(2 ^ 27)
  if kind == 0 then return sign * math.ldexp(whole, below(2100) - 1130) end
  if kind == 1 then return sign * math.ldexp(whole, below(140) - 100) end
  if kind == 2 then return sign * math.ldexp(below(4096), -below(14)) end
  if kind == 3 then return sign * tonumber(below(100000) .. '5e' .. below(30) - 15) end
  if kind == 4 then return sign * math.floor(whole / 2 ^ below(53)) end
  if kind == 5 then return sign * tonumber(('9'):rep(below(18)) .. below(10) .. 'e' .. -below(22)) end
  return sign * pick {0, 1 / 0, 1e14, 1e15, 1e-4, 1e-5, 1e22, 1e23, 2 ^ 63, 2 ^ 64, 5e-324}
end

local function position() return pick {below(9), -below(9), below(9) + 0.5, '2', 2 ^ 40, 1 / 0} end

local subjects = {}

function subjects.numerals()
  local x = number()
  try('tostring', tostring, x)
  try('tonumber', tonumber, ('%.' .. below(22) .. pick {'g', 'e', 'f'}):format(x))
  local pieces = {'0', '1', '9', '12345678', '.', '.', 'e', 'E', '-', '+', ' ', '\t', '0x', 'f',
    'p', 'inf', 'INITY', 'nan', '(', ')', '\0', 'ffffffff', 'z'}
  try('tonumber', tonumber, join(pieces, 5))
  try('tonumber', tonumber, join(pieces, 3), pick {2, 8, 16, 16, 36, 37})
end

function subjects.format()
  local conversion = pick {'d', 'i', 'u', 'o', 'x', 'X', 'c', 'e', 'E', 'f', 'g', 'G', 's', 'q', 'y'}
  local flags = join({'-', '+', ' ', '#', '0'}, pick {0, 1, 2, 6})
  local format = '%' .. flags .. pick {'', '', 1, 7, 25, 100}
    .. pick {'', '', '.', '.' .. below(4), '.' .. below(20), '.60'} .. conversion
  local value = number()
  if conversion:find('[sq]') then
    value = join({'a', 'bc', '\0', '"', '\n', '\r', '\\', '\200', ('x'):rep(60)}, 5)
  elseif conversion:find('[diuoxXc]') and math.abs(value) >= 2 ^ 63 then
    value = below(3) -- C leaves the others to the processor.
  elseif conversion:find('[uoxX]') then
    value = math.abs(value)
  elseif conversion == 'c' then
    value = below(256)
  elseif conversion:find('[gG]') and flags:find('#') then
    value = below(800) / 8 -- Where rounding adds a digit, glibc drops the zeros that C requires.
    format = format:gsub('%.%d*', '.8')
  end
  try('format', string.format, pick {'', 'a%%'} .. format .. pick {'', 'z', 'z', ' %'}, value)
end

function subjects.patterns()
  local items = {'a', 'a', 'b', '.', '.', '%a', '%d', '%s', '%W', '%p', '%z', '%.', '[ab]', '[^a]',
    '[%d-]', '[a-c1]', '[]a]', '[c-a]', '*', '*', '+', '+', '-', '?', '(', ')', '(.)', '(a*)', '()',
    '(%w+)', '(.-)', '%1', '%2', '%b()', '%baa', '%f[%w]', '%f[^a]', '$', '^'}
  local pattern = pick {'', '', '', '^'} .. join(items, 5)
    .. (below(12) == 0 and pick {'%', '[', '[^', '[a%', '%b', '%f', '%0', '\0a', ']'} or '')
  local text = join({'a', 'a', 'aa', 'b', 'c', '1', ' ', '(', ')', '.', '\0', '\255', '^', ']'}, 10)
  try('find', string.find, text, pattern, below(12) - 4)
  try('match', string.match, text, pattern)
  try('gmatch', function()
    local found = {}
    for a, b in text:gmatch(pattern) do found[#found + 1] = show(a, b) end
    return unpack(found)
  end, text, pattern)
  local replacement =
    pick {'x', '<%0>', '%1%1', '%2', '%%', '%', 7, show, {a = 'A', b = false, c = {}, 1.5}, true}
  try('gsub', string.gsub, text, pattern, replacement, pick {99, 99, 2, 0})
end

function subjects.strings()
  local text = join({'a', 'Z', '@', '[', '`', '{', '\0', '\233'}, 8)
  for _, name in ipairs {'sub', 'byte'} do
    try(name, string[name], text, position(), below(2) == 0 and position() or nil)
  end
  for _, name in ipairs {'upper', 'lower', 'reverse', 'len'} do try(name, string[name], text) end
  try('rep', string.rep, text, below(9) - 1)
  try('char', string.char, below(260) - 2, below(256))
  local runs = {'a', 'b', 'aaaaaaa', ('a'):rep(60), '\255'}
  try('find', string.find, join(runs, 16), join(runs, 4), below(9), true)
end

function subjects.tables()
  local list = {}
  for i = 1, below(pick {6, 40}) do list[i] = below(10) end
  local function contents() lines[#lines + 1] = show(unpack(list, -2, 42)) end
  try('insert', table.insert, list, below(#list + 2), 5)
  try('remove', table.remove, list, below(#list + 3) - 1)
  try('concat', table.concat, list, ', ', below(3), below(2) == 0 and below(7) or nil)
  try('maxn', table.maxn, list)
  try('foreachi', table.foreachi, list, function(i, v) return v == 5 and i or nil end)
  try('select', select, below(9) - 4, 'a', 'b')
  contents()
  local order = pick {
    function(a, b) return a > b end,
    function(a, b) return a % 3 < b % 3 end,
    function(a, b) return (a or 0) <= (b or 0) end,
    function() return below(3) > 0 end,
  }
  try('sort', table.sort, list, function(a, b)
    lines[#lines + 1] = show(a, b)
    return order(a, b)
  end)
  contents()
  try('sort', table.sort, list)
  contents()
end

function subjects.math()
  local x, y = number(), number()
  for _, name in ipairs {'floor', 'ceil', 'abs', 'modf', 'frexp', 'deg', 'rad'} do
    try(name, math[name], x)
  end
  for _, name in ipairs {'min', 'max'} do try(name, math[name], x, y, 1) end
  try('sqrt', math.sqrt, math.abs(x))
  try('ldexp', math.ldexp, x, below(200) - 100)
  if y ~= 0 and math.abs(x) < 1 / 0 then try('fmod', math.fmod, x, y) end
end

for _ = 1, count do subjects[subject]() end
return table.concat(lines, '\n')
