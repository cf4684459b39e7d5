/** Olivine, Valkey and Redis as each other's primaries and replicas. */
package dev.olivine.it.replication;
