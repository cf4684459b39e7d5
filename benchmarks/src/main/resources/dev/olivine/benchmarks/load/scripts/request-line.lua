-- Reduces a URL to a canonical form, and counts it.
local host, path, query = string.match(ARGV[1], '^https?://([^/]+)([^?]*)%??(.*)$')
local parts = {}
for name, value in string.gmatch(query, '([^&=]+)=([^&]*)') do
  if name:sub(1, 4) ~= 'utm_' then
    value = value:gsub('%%(%x%x)', function(hex) return string.char(tonumber(hex, 16)) end)
    parts[#parts + 1] = string.format('%s=%s', name:lower(), value)
  end
end
local route = path:gsub('%d+', ':id')
local count = redis.call('HINCRBY', KEYS[1], route, 1)
return string.format('%s%s?%s #%06d', host:upper(), route, table.concat(parts, '&'), count)
