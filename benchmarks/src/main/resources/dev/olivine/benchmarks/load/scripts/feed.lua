-- Returns a page of a feed, with the fields of each post.
local page = {}
for _, id in ipairs(redis.call('ZREVRANGE', KEYS[1], 0, ARGV[1] - 1)) do
  local fields, post = redis.call('HGETALL', 'post:' .. id), {}
  for i = 1, #fields, 2 do post[fields[i]] = fields[i + 1] end
  if post.hidden ~= '1' then page[#page + 1] = {id, post.author, post.title, tonumber(post.likes)} end
end
return page
