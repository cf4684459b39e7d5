-- Makes valid and invalid calls, and returns each one with its results or its error.
local outcomes = {}
sameOrderEverywhere = true

local function showEach(...)
  local values, shown = {...}, {}
  for i = 1, select('#', ...) do shown[i] = show(values[i]) end
  return table.concat(shown, ' ')
end

local function try(library, name, ...)
  outcomes[#outcomes + 1] = name .. '(' .. showEach(...) .. ') ' .. showEach(pcall(library[name], ...))
end

local function awkward()
  local kind = below(12)
  if kind == 0 then return pick {1 / 0, -1 / 0, 0 / 0, -1 / (1 / 0), cjson.null, cjson.encode, {[true] = 1}} end
  if kind == 1 then return {[below(14)] = 1, [below(9) + 1] = 2, [pick {1, 1.5, 30}] = 3} end
  return number()
end

local function option() return pick {true, false, true, 'on', 'off', 'null', 'x', 0, 1, 2, 3, 9, 14, 15, -1, {}} end

local function formatPart()
  return pick {
    'b', 'B', 'h', 'H', 'i', 'I', 'l', 'L', 'T', 'f', 'd', 'x', 's', 'c', 'c0', 'c3', 'i3', 'I5', 'i8', 'I12',
    'i33', '<', '>', '!', '!4', '!3', ' ', 'z', '?',
  }
end

local function operand() return below(12) == 0 and pick {'12', 'abc', true, '', 0.5, 1.5, -2.5} or number() end

for _ = 1, rounds do
  local json = cjson.new()
  for _ = 1, below(3) do
    try(json, pick {
      'encode_max_depth', 'decode_max_depth', 'encode_number_precision', 'encode_keep_buffer',
      'encode_invalid_numbers', 'decode_invalid_numbers', 'encode_sparse_array',
    }, unpack({option(), option(), option()}, 1, pick {0, 1, 1, 1, 1, 3}))
  end
  try(json, 'encode', value(2, awkward))
  try(json, 'decode', damaged(cjson.encode(value(2, number)), jsonPart))
  try(json, 'decode', pick {'', '', '"', '['} .. joined(1 + below(4), jsonPart) .. pick {'', '', '"', ']'})

  try(cmsgpack, 'pack', value(2, awkward), value(0, awkward))
  local packed = damaged(cmsgpack.pack(value(2, number), value(0, awkward), number()), byte)
  try(cmsgpack, 'unpack', packed)
  try(cmsgpack, 'unpack_one', packed, below(4))
  try(cmsgpack, 'unpack_limit', packed, below(3), below(2))

  local format = joined(below(5), formatPart)
  try(struct, 'size', format)
  try(struct, 'pack', format, operand(), operand(), operand())
  try(struct, 'unpack', format, joined(below(40), function() return pick {'\0', '\2', byte()} end), below(6) + below(2))

  try(bit, pick {
    'tobit', 'bnot', 'bswap', 'band', 'bor', 'bxor', 'lshift', 'rshift', 'arshift', 'rol', 'ror', 'tohex',
  }, unpack({operand(), pick {operand(), below(20) - 10}, operand()}, 1, below(4)))
end
return outcomes
