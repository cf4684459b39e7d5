package dev.olivine.persistence.backlog;

/**
 * How much of the stream a backlog holds.
 *
 * @param keptBytes what it keeps for replicas that are away
 * @param maxBytes the most that it keeps for a replica that is connected but behind
 */
public record BacklogLimits(long keptBytes, long maxBytes) {}
