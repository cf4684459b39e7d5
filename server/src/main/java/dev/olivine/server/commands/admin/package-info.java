/** The commands about the server: INFO, CONFIG, COMMAND, saving and shutdown. */
package dev.olivine.server.commands.admin;
