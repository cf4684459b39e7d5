/**
 * Runs compiled Lua. {@link dev.olivine.lua.vm.Lua} is one interpreter, and {@link
 * dev.olivine.lua.vm.LuaCall} is what a function written in Java works with.
 */
package dev.olivine.lua.vm;
