/** Reads settings from flags and from files of either syntax, and writes them back. */
@NullMarked
package dev.olivine.server.config.file;

import org.jspecify.annotations.NullMarked;
