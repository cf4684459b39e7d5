package dev.olivine.server.commands.sort;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** The arguments of one SORT. GET options accumulate; for any other option the last one wins. */
final class SortOptions {
    /** Estimated heap overhead for each GET pattern. */
    private static final int PATTERN_BYTES = 128;

    final Key source;
    final List<SortPattern> gets = new ArrayList<>();
    SortPattern by = new SortPattern.Itself();

    /** False once any BY has had no "*", as in "BY nosort". */
    boolean sorts = true;

    boolean descending;
    boolean alpha;
    @Nullable Key destination;
    private long offset;
    private long count = -1;

    SortOptions(ServerCall call, boolean mayStore) {
        source = call.nextKey();
        while (call.hasNext()) {
            readOption(call, mayStore);
        }
        if (gets.isEmpty()) {
            gets.add(new SortPattern.Itself());
        }
    }

    /** Returns the first index that LIMIT keeps in a collection of this size. */
    int from(int size) {
        return Math.clamp(offset, 0, size);
    }

    /** Returns the index after the last that LIMIT keeps. */
    int to(int size) {
        return count < 0 ? size : from(size) + (int) Math.min(count, size - from(size));
    }

    private SortPattern nextPattern(ServerCall call, String option) {
        Bytes text = call.nextBytes();
        SortPattern pattern = SortPattern.of(text);
        RequestRoute route = call.route();
        if (route != null && pattern instanceof SortPattern.OtherKey) {
            route.admitPattern(option, text, source);
        }
        return pattern;
    }

    private void readOption(ServerCall call, boolean mayStore) {
        if (call.accept("ASC")) {
            descending = false;
        } else if (call.accept("DESC")) {
            descending = true;
        } else if (call.accept("ALPHA")) {
            alpha = true;
        } else if (call.remaining() >= 3 && call.accept("LIMIT")) {
            offset = call.nextLong();
            count = call.nextLong();
        } else if (mayStore && call.accept("STORE")) {
            destination = call.nextKey();
        } else if (call.accept("BY")) {
            by = nextPattern(call, "BY");
            sorts &= by instanceof SortPattern.OtherKey;
        } else if (call.accept("GET")) {
            call.memory().spend(PATTERN_BYTES);
            gets.add(nextPattern(call, "GET"));
        } else {
            throw CommandException.syntax();
        }
    }
}
