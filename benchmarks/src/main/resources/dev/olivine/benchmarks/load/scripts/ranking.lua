-- Ranks the players in ARGV, which holds names and scores, and returns the best five.
local Player = {}
Player.__index = Player

local function newPlayer(name, score) return setmetatable({name = name, score = score}, Player) end
function Player:beats(other)
  return self.score > other.score or (self.score == other.score and self.name < other.name)
end

local function map(list, count, change)
  local changed = {}
  for i = 1, count do changed[i] = change(list[i], i) end
  return changed
end

local players = {}
for i = 1, #ARGV, 2 do table.insert(players, newPlayer(ARGV[i], tonumber(ARGV[i + 1]))) end
table.sort(players, function(a, b) return a:beats(b) end)
return map(players, 5, function(player, place) return place .. '. ' .. player.name end)
