/** Serving replicas: their syncs, their stream, and what they have acknowledged. */
package dev.olivine.server.replication.primary;
