/** The commands on lists. */
package dev.olivine.server.commands.lists;
