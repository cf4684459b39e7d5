/** The append-only log: its queue, its threads, its frames and its directory. */
package dev.olivine.persistence.aof;
