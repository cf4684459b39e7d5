package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;

/**
 * A consumer in a group, as it was when it was looked up.
 *
 * @param number what its pending entries know it by. A group never uses one again.
 * @param seenMillis when it last tried to read or claim
 * @param activeMillis when it last got an entry, or {@link #NEVER}
 */
public record StreamConsumer(Bytes name, long number, long seenMillis, long activeMillis) {
    public static final long NEVER = -1;
}
