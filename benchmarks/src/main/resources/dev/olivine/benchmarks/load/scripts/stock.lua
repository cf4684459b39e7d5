#!lua name=stock
local function counted(key, change)
  local left = redis.call('HINCRBY', key, 'left', change)
  redis.call('HINCRBY', key, 'moves', 1)
  return left
end

redis.register_function('reserve', function(keys, args)
  local wanted = tonumber(args[1])
  if tonumber(redis.call('HGET', keys[1], 'left')) < wanted then return -1 end
  return counted(keys[1], -wanted)
end)

redis.register_function('restock', function(keys, args) return counted(keys[1], args[1]) end)
