package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** The options of XCLAIM and XAUTOCLAIM. */
final class ClaimOptions {
    private static final long NOT_GIVEN = -1;

    /** The current time or, in a replay, the time of the original. See {@link ConsumerActivity}. */
    long now;

    long deliveredMillis;
    boolean force;
    boolean justId;
    StreamId lastId = StreamId.MIN;

    /** In a replay with several TIME options, the last: the time when the consumer was active. */
    @Nullable Long replayedActiveMillis;

    private long deliveries = NOT_GIVEN;

    ClaimOptions(Call call) {
        now = call.now();
        deliveredMillis = now;
    }

    /** Reads XCLAIM's options, which follow its IDs. */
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
                if (call.isReplaying()) {
                    replayedActiveMillis = timed ? deliveredMillis : null;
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

    /** Returns an entry's delivery count after the claim. */
    long deliveriesAfter(long before) {
        return deliveries >= 0 ? deliveries : Math.max(before + (justId ? 0 : 1), before);
    }

    /**
     * Returns the XCLAIM options that reproduce this claim in the log, apart from the first TIME.
     */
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
