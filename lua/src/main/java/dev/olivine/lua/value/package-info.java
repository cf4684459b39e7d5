/**
 * Lua's values, and the {@link dev.olivine.lua.value.Meter} that bounds their memory.
 *
 * <p>A value is an {@code Object}: null for nil, a {@code Boolean} from {@code valueOf}, a {@code
 * Double}, or a {@link dev.olivine.lua.value.HeapObject} such as a string, a table or a function.
 */
package dev.olivine.lua.value;
