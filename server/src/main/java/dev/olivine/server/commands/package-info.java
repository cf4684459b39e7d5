/** The commands, with a package for each family. */
@NullMarked
package dev.olivine.server.commands;

import org.jspecify.annotations.NullMarked;
