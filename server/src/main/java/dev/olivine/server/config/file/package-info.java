/** Reads settings from flags and from files of either syntax, and writes them back. */
package dev.olivine.server.config.file;
