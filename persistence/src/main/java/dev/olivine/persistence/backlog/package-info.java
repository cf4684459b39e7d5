/** The replication stream, and the backlog that keeps its latest stretch for replicas. */
package dev.olivine.persistence.backlog;
