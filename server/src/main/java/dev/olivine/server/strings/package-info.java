/** The string commands. */
package dev.olivine.server.strings;
