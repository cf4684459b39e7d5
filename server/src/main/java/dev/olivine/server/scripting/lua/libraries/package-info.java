/**
 * The libraries that Valkey adds to Lua: cjson, cmsgpack, struct and bit.
 *
 * <p>Nothing here recurses as deep as its input. Open tables wait on Lua's stack, which has a limit
 * of its own, for Java's could run out inside a call from native code. Input is read in place and
 * output is counted as Lua's memory, so neither is bounded by the heap.
 */
package dev.olivine.server.scripting.lua.libraries;
