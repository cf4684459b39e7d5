/**
 * The shards and their locks, with expiry, WATCH, snapshots and rollbacks. A {@link
 * dev.olivine.storage.keyspace.LockedKeyspace} holds the locks, and its {@link
 * dev.olivine.storage.keyspace.Database} is the one gateway through which every key changes.
 */
package dev.olivine.storage.keyspace;
