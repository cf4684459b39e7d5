package dev.olivine;

import org.jspecify.annotations.Nullable;

/** What a batch will do to one key. A later change to that key takes the place of this one. */
final class BatchChange {
    /** The deadline of a key that does not expire. */
    static final long NEVER = Long.MAX_VALUE;

    /** A deletion, represented as a deadline that has always passed. */
    static final BatchChange DELETE = new BatchChange(null, Long.MIN_VALUE);

    /** The new value, or null to keep the store's. */
    final byte @Nullable [] value;

    /** When the key expires, in Unix milliseconds. */
    final long deadline;

    BatchChange(byte @Nullable [] value, long deadline) {
        this.value = value;
        this.deadline = deadline;
    }

    boolean isGoneAt(long now) {
        return deadline <= now;
    }

    /** Sends the command that makes this change. */
    void send(Session session, byte[] key, long now) {
        if (isGoneAt(now)) {
            session.execute("DEL", key);
        } else if (value != null && deadline == NEVER) {
            session.execute("SET", key, value);
        } else if (value != null) {
            session.execute("SET", key, value, "PXAT", deadline);
        } else if (deadline == NEVER) {
            session.execute("PERSIST", key);
        } else {
            session.execute("PEXPIREAT", key, deadline);
        }
    }
}
