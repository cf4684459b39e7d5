/** INFO, with a class for each section, and the reports of MEMORY. */
package dev.olivine.server.commands.info;
