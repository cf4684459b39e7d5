package dev.olivine.it.history;

/**
 * What one request did to one key, as far as its client can tell. No two operations write the same
 * value. The value of a list is its last element.
 *
 * @param start when the request was about to be sent, in nanoseconds
 * @param end when its reply had come, or {@link #NEVER}
 * @param saw the value that the key had if the operation took effect; null if that is not known
 * @param wrote the value that the key then got; null for a read
 * @param place the length of the list after an acknowledged append; otherwise 0
 * @param source the request and its node, for a person to read
 */
record Operation(
        String key,
        long start,
        long end,
        Outcome outcome,
        String saw,
        String wrote,
        long place,
        String source) {
    /** The value of a key that does not exist. */
    static final String ABSENT = "(nil)";

    static final long NEVER = Long.MAX_VALUE;

    enum Outcome {
        DONE,
        /** The reply said that the request was not executed. */
        REFUSED,
        /**
         * No reply came, or a doubtful one. The request may take effect at any later time, or
         * never.
         */
        UNKNOWN
    }

    boolean isDone() {
        return outcome == Outcome.DONE;
    }

    boolean writes() {
        return wrote != null;
    }

    Operation seeing(String value) {
        return new Operation(key, start, end, outcome, value, wrote, place, source);
    }

    @Override
    public String toString() {
        return "[%s of %s, %s, from %.3f ms to %s%s%s]"
                .formatted(
                        source,
                        key,
                        outcome,
                        start / 1e6,
                        end == NEVER ? "no end" : "%.3f ms".formatted(end / 1e6),
                        saw == null ? "" : ", saw " + saw,
                        wrote == null ? "" : ", wrote " + wrote);
    }
}
