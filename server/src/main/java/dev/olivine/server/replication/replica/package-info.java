/** Following a primary: the link, its syncs and its stream. */
package dev.olivine.server.replication.replica;
