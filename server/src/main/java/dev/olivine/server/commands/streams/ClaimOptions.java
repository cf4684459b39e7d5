package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** How XCLAIM and XAUTOCLAIM hand a pending entry over. */
final class ClaimOptions {
    private static final long COUNT_ON = -1;

    /** When the command runs, or in a replay when it ran. See {@link ConsumerActivity}. */
    long now;

    long deliveredMillis;
    boolean force;
    boolean justId;
    StreamId lastId = StreamId.MIN;

    /** The last TIME in a replay, as it was given, if there was more than one. */
    @Nullable Long laterTime;

    private long deliveries = COUNT_ON;

    ClaimOptions(Call call) {
        now = call.keyspace().now();
        deliveredMillis = now;
    }

    /** Reads the rest of an XCLAIM. */
    void parse(Call call) {
        boolean timed = false;
        while (call.hasNext()) {
            if (call.accept("FORCE")) {
                force = true;
            } else if (call.accept("JUSTID")) {
                justId = true;
            } else if (StreamCommandSupport.acceptOption(call, "IDLE")) {
                deliveredMillis = now - number(call, "IDLE");
            } else if (StreamCommandSupport.acceptOption(call, "TIME")) {
                deliveredMillis = number(call, "TIME");
                if (call.keyspace().isReplaying()) {
                    laterTime = timed ? deliveredMillis : null;
                    now = timed ? now : deliveredMillis;
                }
                timed = true;
            } else if (StreamCommandSupport.acceptOption(call, "RETRYCOUNT")) {
                deliveries = number(call, "RETRYCOUNT");
            } else if (StreamCommandSupport.acceptOption(call, "LASTID")) {
                lastId = StreamIdSyntax.exact(call.nextBytes());
            } else {
                throw CommandException.error(
                        "Unrecognized XCLAIM option '"
                                + StreamCommandSupport.quoted(call.nextBytes())
                                + "'");
            }
        }
        if (deliveredMillis < 0 || deliveredMillis > now) {
            deliveredMillis = now;
        }
    }

    /** What an entry's count of deliveries becomes. */
    long deliveriesAfter(long before) {
        return deliveries >= 0 ? deliveries : before + (justId ? 0 : 1);
    }

    /** The options that do the same in the log, after the TIME at which the command ran. */
    List<Bytes> words() {
        List<Bytes> words = new ArrayList<>();
        if (deliveredMillis != now) {
            words.addAll(
                    List.of(ConsumerActivity.TIME, StreamCommandSupport.number(deliveredMillis)));
        }
        if (deliveries >= 0) {
            words.addAll(
                    List.of(ConsumerActivity.RETRYCOUNT, StreamCommandSupport.number(deliveries)));
        }
        if (force) {
            words.add(ConsumerActivity.FORCE);
        }
        if (justId) {
            words.add(ConsumerActivity.JUSTID);
        }
        return words;
    }

    private static long number(Call call, String option) {
        return call.nextLong("Invalid " + option + " option argument for XCLAIM");
    }
}
