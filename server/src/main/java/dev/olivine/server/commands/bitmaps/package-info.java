/** The commands that treat a string as bits. Bit 0 is the highest bit of its first byte. */
package dev.olivine.server.commands.bitmaps;
