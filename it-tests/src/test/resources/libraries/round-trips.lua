-- Asserts that each codec reads back what it wrote, and returns how much damaged input was refused.
local function same(expected, actual)
  assert(show(expected) == show(actual), show(expected) .. ' came back as ' .. show(actual))
end

local function fourteenDigits() return tonumber(tostring(number())) end

local refused = 0
local function attempt(decode, ...)
  local succeeded, problem = pcall(decode, ...)
  if not succeeded then
    assert(not problem:find('internal error'), problem)
    refused = refused + 1
  end
end

for _ = 1, rounds do
  local document = value(3, fourteenDigits)
  local json = cjson.encode(document)
  same(document, cjson.decode(json))
  attempt(cjson.decode, damaged(json, jsonPart))

  local first, second = value(3, number), value(1, number)
  local packed = cmsgpack.pack(first, second)
  same({first, second}, {cmsgpack.unpack(packed)})
  local offset = cmsgpack.unpack_one(packed)
  same({-1, second}, {cmsgpack.unpack_limit(packed, 5, offset)})
  attempt(cmsgpack.unpack, damaged(packed, byte))

  local format, real, name, whole = pick {'<', '>'} .. 'dLc0i3', number(), text(), below(2 ^ 24) - 2 ^ 23
  local record = struct.pack(format, real, #name, name, whole)
  same({real, name, whole, 20 + #name}, {struct.unpack(format, record)})
  attempt(struct.unpack, damaged(format, byte), damaged(record, byte))
end
return refused
