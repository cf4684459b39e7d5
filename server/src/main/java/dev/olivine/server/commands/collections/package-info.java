/** What the commands on hashes, lists, sets and sorted sets have in common. */
package dev.olivine.server.commands.collections;
