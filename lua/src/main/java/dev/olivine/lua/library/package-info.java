/**
 * Lua 5.1's standard library as Redis has it, and the {@link dev.olivine.lua.library.Sandbox} that
 * makes read-only globals of it.
 */
package dev.olivine.lua.library;
