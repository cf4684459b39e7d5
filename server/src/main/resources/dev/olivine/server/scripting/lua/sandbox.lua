-- Builds the globals that scripts see. Lua 5.1 has no read-only tables, so scripts get empty
-- proxies, and every function that could write to one raw, or show what is behind it, is wrapped.
local contents, checkpoint, libraries = ...

local error, next, pairs, rawget, rawset, setmetatable, tostring, type =
  error, next, pairs, rawget, rawset, setmetatable, tostring, type
local collectgarbage, create, wrap = collectgarbage, coroutine.create, coroutine.wrap

-- The JVM takes the locale from the environment, and in some a half is written 0,5.
os.setlocale('C', 'numeric')
setmetatable(contents, {__mode = 'k'})

local READ_ONLY = 'Attempt to modify a readonly table'
local function refuse() error(READ_ONLY, 2) end

local function missing(_, name)
  error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'", 2)
end
local strict = {__index = missing}

local hidden = {}
local function seal(real, proxy)
  local meta = {__index = real, __newindex = refuse, __metatable = hidden}
  proxy = setmetatable(proxy or {}, meta)
  contents[proxy] = real
  return proxy
end
seal({}, hidden)

-- The library redis is also named server.
local function sealEach(tables, into, meta)
  for name, library in pairs(tables) do
    into[name] = seal(setmetatable(library, meta))
  end
  into.server = into.redis
  return setmetatable(into, strict)
end

local globals = {}
for _, name in ipairs {
  '_VERSION', 'assert', 'error', 'gcinfo', 'getmetatable', 'ipairs', 'pcall', 'rawequal', 'select',
  'tonumber', 'tostring', 'type', 'unpack', 'xpcall',
} do
  globals[name] = _G[name]
end

local function notTable(name, value)
  error("bad argument #1 to '" .. name .. "' (table expected, got " .. type(value) .. ')', 3)
end

local function nextBehind(t, key)
  if type(t) ~= 'table' then notTable('next', t) end
  return next(contents[t] or t, key)
end
globals.next = nextBehind

function globals.pairs(t)
  if type(t) ~= 'table' then notTable('pairs', t) end
  return contents[t] and nextBehind or next, t, nil
end

function globals.rawget(t, key)
  return rawget(contents[t] or t, key)
end

function globals.rawset(t, key, value)
  if contents[t] then error(READ_ONLY, 0) end
  return rawset(t, key, value)
end

function globals.setmetatable(t, meta)
  if contents[t] then error(READ_ONLY, 0) end
  return setmetatable(t, meta)
end

-- The other options would change the collector for every later script.
function globals.collectgarbage(option, size)
  if option ~= nil and option ~= 'collect' and option ~= 'count' and option ~= 'step' then
    error("bad argument #1 to 'collectgarbage' (only 'collect', 'count' and 'step' are allowed)", 2)
  end
  checkpoint()
  return collectgarbage(option, size)
end

-- Each coroutine counts its own instructions, so many short ones would never meet the hook.
function coroutine.create(f) checkpoint() return create(f) end
function coroutine.wrap(f) checkpoint() return wrap(f) end

string.dump = nil
libraries.coroutine, libraries.math, libraries.string, libraries.table = coroutine, math, string, table
libraries.os = {clock = os.clock}
sealEach(libraries, globals)
getmetatable('').__metatable = seal {__index = globals.string}

local environment = seal(globals)
globals._G = environment

local function sealer(only) return sealEach(only, {}, strict) end
local function index(t, key) return t[key] end
return environment, globals, sealer, index
