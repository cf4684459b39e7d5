/** The commands on sets. */
package dev.olivine.server.commands.sets;
