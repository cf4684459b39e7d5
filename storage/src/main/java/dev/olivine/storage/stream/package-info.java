/**
 * How a stream's entries, consumers and pending entries are stored. Commands reach them through the
 * views in {@code value}, which report each edit to the keyspace.
 */
package dev.olivine.storage.stream;
