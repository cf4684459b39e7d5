/**
 * The keyspace in memory. This package has the types that all of its layers share, such as keys and
 * byte ranges, and {@link dev.olivine.storage.ModuleType}, by which an extension adds a type of
 * value.
 *
 * <p>Above it come {@code table}, {@code value} and {@code keyspace}, each using only those before
 * it. Nothing in the module does I/O or knows of RESP.
 */
package dev.olivine.storage;
