/**
 * The keyspace in memory: lock-striped shards of hash tables, with expiry, key order, WATCH and
 * snapshots.
 *
 * <p>A {@link dev.olivine.storage.keyspace.LockedKeyspace} holds the locks, and its {@link
 * dev.olivine.storage.keyspace.Database} is the one gateway through which keys change. Nothing here
 * does I/O or knows of RESP.
 */
package dev.olivine.storage;
