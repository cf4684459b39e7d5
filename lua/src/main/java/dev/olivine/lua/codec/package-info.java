/**
 * The libraries that Redis adds to Lua: cjson, cmsgpack, struct and bit.
 *
 * <p>Nothing here recurses as deep as its input, since a script controls that. Input is read in
 * place, and output counts as the script's memory.
 */
package dev.olivine.lua.codec;
