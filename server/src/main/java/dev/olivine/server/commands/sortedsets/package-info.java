/** The commands on sorted sets. */
package dev.olivine.server.commands.sortedsets;
