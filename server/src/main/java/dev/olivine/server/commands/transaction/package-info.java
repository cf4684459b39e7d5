/** MULTI, EXEC and WATCH. */
package dev.olivine.server.commands.transaction;
