-- Changes one quantity in a cart, and returns the total. ARGV: the codec, the item, the quantity.
local decode, encode = cjson.decode, cjson.encode
if ARGV[1] == 'msgpack' then decode, encode = cmsgpack.unpack, cmsgpack.pack end
local stored = redis.call('GET', KEYS[1])
local cart = stored and decode(stored)
if not cart then
  cart = {owner = KEYS[1], currency = 'EUR', gift = false, tags = {'new', 'mobile'}, items = {}}
  cart.address = {street = '12 "Old" Harbour Road', city = 'Lisbon', code = '1100-148'}
  for i = 1, 6 do cart.items[i] = {sku = 'sku-' .. 1000 + i, price = 4.25 * i, quantity = 1} end
end
cart.items[tonumber(ARGV[2])].quantity = tonumber(ARGV[3])
local total = 0
for _, item in ipairs(cart.items) do total = total + item.price * item.quantity end
cart.total = total
redis.call('SET', KEYS[1], encode(cart))
return math.floor(total * 100)
