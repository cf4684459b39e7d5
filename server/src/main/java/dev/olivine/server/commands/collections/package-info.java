/** Argument parsing and reply building shared by the commands on collections. */
package dev.olivine.server.commands.collections;
