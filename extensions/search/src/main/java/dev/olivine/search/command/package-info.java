/** The FT commands. */
package dev.olivine.search.command;
