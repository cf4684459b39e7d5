/** The commands that show what is slow or large: SLOWLOG, COMMANDLOG and LATENCY. */
package dev.olivine.server.commands.diagnostics;
