package dev.olivine.server.session;

import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;

/** The server's counts of what clients did, each under its name in INFO. */
public final class ServerCounters {
    /** The names are INFO's, in upper case. */
    public enum Counter {
        TOTAL_CONNECTIONS_RECEIVED,
        TOTAL_NET_INPUT_BYTES,
        TOTAL_NET_OUTPUT_BYTES,
        TOTAL_NET_REPL_INPUT_BYTES,
        TOTAL_NET_REPL_OUTPUT_BYTES,
        SYNC_FULL,
        SYNC_PARTIAL_OK,
        SYNC_PARTIAL_ERR,
        REJECTED_CONNECTIONS,
        EVICTED_CLIENTS,
        EVICTED_SCRIPTS,
        TOTAL_ERROR_REPLIES,
        CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS,
        CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS,
        UNEXPECTED_ERROR_REPLIES,
        DUMP_PAYLOAD_SANITIZATIONS,
        TOTAL_READS_PROCESSED,
        TOTAL_WRITES_PROCESSED,
        REPLY_BUFFER_SHRINKS,
        REPLY_BUFFER_EXPANDS,
        ACL_ACCESS_DENIED_AUTH,
        ACL_ACCESS_DENIED_CMD,
        ACL_ACCESS_DENIED_KEY,
        ACL_ACCESS_DENIED_CHANNEL,
        ACL_ACCESS_DENIED_TLS_CERT,
        ACL_ACCESS_DENIED_DB;

        private final String field = name().toLowerCase(Locale.ROOT);

        /** Returns the name in INFO. */
        public String field() {
            return field;
        }
    }

    private final LongAdder[] counts = new LongAdder[Counter.values().length];

    private final ErrorCounts errors = new ErrorCounts();
    private final RecentPeak inputBuffers = new RecentPeak();
    private final RecentPeak outputBuffers = new RecentPeak();

    public ServerCounters() {
        Arrays.setAll(counts, _ -> new LongAdder());
    }

    @SuppressWarnings("EnumOrdinal") // Only an index into this array.
    public LongAdder of(Counter counter) {
        return counts[counter.ordinal()];
    }

    /** Counts an error reply, given with its code. */
    public void countError(String error) {
        of(Counter.TOTAL_ERROR_REPLIES).increment();
        errors.add(error);
    }

    public ErrorCounts errors() {
        return errors;
    }

    /** Returns the bytes that the largest of clients' input buffers has lately taken. */
    public RecentPeak inputBuffers() {
        return inputBuffers;
    }

    /** Returns the most bytes that have lately waited for one client to read them. */
    public RecentPeak outputBuffers() {
        return outputBuffers;
    }

    public void reset() {
        errors.clear();
        for (LongAdder count : counts) {
            count.reset();
        }
    }
}
