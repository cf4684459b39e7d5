package dev.olivine.server.streams;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** How XCLAIM and XAUTOCLAIM hand a pending entry over. */
final class ClaimOptions {
    private static final long COUNT_ON = -1;

    /** When the command runs, or in a replay when it ran. See {@link Visit}. */
    long now;

    long deliveredMillis;
    boolean force;
    boolean justId;
    StreamId lastId = StreamId.MIN;

    /** The last TIME in a replay, as it was given, if there was more than one. */
    @Nullable Long laterTime;

    private long deliveries = COUNT_ON;

    ClaimOptions(Call call) {
        now = call.unit().now();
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
            } else if (Streams.acceptOption(call, "IDLE")) {
                deliveredMillis = now - number(call, "IDLE");
            } else if (Streams.acceptOption(call, "TIME")) {
                deliveredMillis = number(call, "TIME");
                if (call.unit().isReplaying()) {
                    laterTime = timed ? deliveredMillis : null;
                    now = timed ? now : deliveredMillis;
                }
                timed = true;
            } else if (Streams.acceptOption(call, "RETRYCOUNT")) {
                deliveries = number(call, "RETRYCOUNT");
            } else if (Streams.acceptOption(call, "LASTID")) {
                lastId = Ids.exact(call.nextBytes());
            } else {
                throw CommandException.error(
                        "Unrecognized XCLAIM option '" + Streams.quoted(call.nextBytes()) + "'");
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
            words.addAll(List.of(Visit.TIME, Streams.number(deliveredMillis)));
        }
        if (deliveries >= 0) {
            words.addAll(List.of(Visit.RETRYCOUNT, Streams.number(deliveries)));
        }
        if (force) {
            words.add(Visit.FORCE);
        }
        if (justId) {
            words.add(Visit.JUSTID);
        }
        return words;
    }

    private static long number(Call call, String option) {
        return call.nextLong("Invalid " + option + " option argument for XCLAIM");
    }
}
