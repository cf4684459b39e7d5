/** The commands on hashes. */
package dev.olivine.server.commands.hashes;
