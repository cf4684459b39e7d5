/**
 * Turns source into functions: {@code Lexer} makes tokens, the parsers make a tree whose variables
 * are resolved, and the generators make instructions of it.
 */
package dev.olivine.lua.compiler;
