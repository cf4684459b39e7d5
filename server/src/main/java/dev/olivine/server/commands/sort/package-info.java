/** SORT and SORT_RO. */
package dev.olivine.server.commands.sort;
