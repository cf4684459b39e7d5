/**
 * PUC Lua 5.1 through the foreign-function API, and the sandbox around it. It knows nothing of keys
 * or clients. {@link dev.olivine.server.scripting.lua.Lua} tells how errors and memory are kept
 * safe.
 */
package dev.olivine.server.scripting.lua;
