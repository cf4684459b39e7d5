/** The commands of streams and their consumer groups. */
package dev.olivine.server.commands.streams;
