/** The shards and their locks, and the one gateway through which every key changes. */
@NullMarked
package dev.olivine.storage.keyspace;

import org.jspecify.annotations.NullMarked;
