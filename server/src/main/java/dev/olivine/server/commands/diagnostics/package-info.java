/** The commands that show what is slow or large: SLOWLOG, COMMANDLOG, LATENCY and HOTKEYS. */
package dev.olivine.server.commands.diagnostics;
