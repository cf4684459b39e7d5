package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

/**
 * A message that a stream remembers, so as not to add it twice.
 *
 * @param name what Redis calls the idempotent ID, which is unique among one producer's messages
 * @param id the entry that was added for it, which may have been deleted since
 */
public record IdempotentMessage(Bytes producer, Bytes name, StreamId id) {}
