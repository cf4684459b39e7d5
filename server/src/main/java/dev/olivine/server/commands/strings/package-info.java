/** The string commands. */
package dev.olivine.server.commands.strings;
