/** The commands, with a package for each family. */
package dev.olivine.server.commands;
