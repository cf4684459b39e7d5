-- Returns the mean, the deviation and a histogram of a series of ARGV[1] numbers.
local series, seed = {}, tonumber(ARGV[2])
for i = 1, tonumber(ARGV[1]) do
  seed = (seed * 1103 + 12345) % 65536
  series[i] = seed % 1000
end
local sum, buckets = 0, {}
for _, value in ipairs(series) do
  sum = sum + value
  local bucket = math.floor(value / 100) + 1
  buckets[bucket] = (buckets[bucket] or 0) + 1
end
local mean, squares = sum / #series, 0
for i = 1, #series do squares = squares + (series[i] - mean) ^ 2 end
local fullest = 0
for _, count in pairs(buckets) do
  if count > fullest then fullest = count end
end
return {mean, math.sqrt(squares / #series), fullest}
