/** The commands on keys of any type, on their expiry, and on whole databases. */
package dev.olivine.server.commands.keys;
