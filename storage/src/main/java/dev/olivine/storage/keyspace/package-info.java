/** The shards and their locks, and the one gateway through which every key changes. */
package dev.olivine.storage.keyspace;
