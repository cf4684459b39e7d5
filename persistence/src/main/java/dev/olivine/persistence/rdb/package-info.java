/**
 * Reads and writes RDB, the format of snapshots and of DUMP. It reads the forms of Redis and Valkey
 * into sinks, so that one reader serves loading, checking and RESTORE.
 */
package dev.olivine.persistence.rdb;
