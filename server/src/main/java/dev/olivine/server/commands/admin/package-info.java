/** The commands about the server: CONFIG, COMMAND, saving and shutdown. */
package dev.olivine.server.commands.admin;
