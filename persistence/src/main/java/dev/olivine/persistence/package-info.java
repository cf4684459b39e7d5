/**
 * Keeps a keyspace on disk. {@link dev.olivine.persistence.Persistence} is the entry point, and the
 * packages below hold its parts.
 */
package dev.olivine.persistence;
