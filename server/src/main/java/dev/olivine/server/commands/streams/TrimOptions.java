package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

/** The options of XADD and XTRIM that say which entries to remove. */
final class TrimOptions {
    /** Without LIMIT, an approximate trim removes at most this many pages of entries. */
    private static final long DEFAULT_LIMIT_PAGES = 100;

    private static final long USUAL_ENTRIES_PER_PAGE = 100;
    private static final long MAX_DEFAULT_LIMIT = 1_000_000;
    private static final long NOT_GIVEN = -1;

    private long maxLength = NOT_GIVEN;
    private @Nullable StreamId minId;
    private boolean approximate;
    private long limit = NOT_GIVEN;
    private @Nullable GroupReferencePolicy references;

    /** Reads one trim option, or returns false if the next argument is not one. */
    boolean accept(Call call) {
        if (StreamCommandSupport.acceptOption(call, "MAXLEN")) {
            beginRule(call);
            maxLength = notNegative(call.nextLong(), "MAXLEN");
        } else if (StreamCommandSupport.acceptOption(call, "MINID")) {
            beginRule(call);
            minId = StreamIdSyntax.exact(call.nextBytes());
        } else if (StreamCommandSupport.acceptOption(call, "LIMIT")) {
            limit = notNegative(call.nextLong(), "LIMIT");
        } else if (references == null) {
            references = GroupReferencePolicy.accept(call);
            return references != null;
        } else {
            return false;
        }
        return true;
    }

    /** Validates the combination of options. Call it after the last one has been read. */
    void check(Call call, boolean needsRule) {
        if (limit > 0 && !hasRule()) {
            throw syntax("LIMIT cannot be used without specifying a trimming strategy");
        } else if (needsRule && !hasRule()) {
            throw syntax("XTRIM must be called with a trimming strategy");
        } else if (call.isReplaying()) {
            // Valkey and Redis log the exact threshold that the trim reached but keep the LIMIT, so
            // ignore it.
            limit = 0;
        } else if (limit != NOT_GIVEN && !approximate) {
            throw syntax("LIMIT cannot be used without the special ~ option");
        }
    }

    boolean hasRule() {
        return maxLength != NOT_GIVEN || minId != null;
    }

    /**
     * Returns whether the options may be logged as they came. With "~" the result depends on page
     * layout, which replay may alter, and Valkey has no policies.
     */
    boolean replayAsTheyCame() {
        return !approximate && references == null;
    }

    /** Trims the stream, if there is a rule. */
    StreamTrim apply(Call call, Key key, StreamValue stream) {
        StreamTrim trim = new StreamTrim(call, key, stream);
        if (hasRule()) {
            long keep = Math.max(maxLength, 0);
            call.events().name("xtrim");
            if (references == null || references == GroupReferencePolicy.KEEPREF) {
                trim.dropFirst(stream.excess(keep, minId, approximate, limit(stream)));
            } else {
                trim.dropByPolicy(references, keep, minId, limit(stream));
            }
        }
        return trim;
    }

    private long limit(StreamValue stream) {
        if (limit != NOT_GIVEN || !approximate) {
            return limit > 0 ? limit : Long.MAX_VALUE;
        }
        long perPage = stream.entriesPerPage();
        return DEFAULT_LIMIT_PAGES
                * Math.min(
                        perPage == 0 ? USUAL_ENTRIES_PER_PAGE : perPage,
                        MAX_DEFAULT_LIMIT / DEFAULT_LIMIT_PAGES);
    }

    private void beginRule(Call call) {
        if (hasRule()) {
            throw syntax("MAXLEN and MINID options at the same time are not compatible");
        }
        approximate = StreamCommandSupport.acceptOption(call, "~");
        if (!approximate) {
            StreamCommandSupport.acceptOption(call, "=");
        }
    }

    private static long notNegative(long value, String option) {
        if (value < 0) {
            throw CommandException.error("The " + option + " argument must be >= 0.");
        }
        return value;
    }

    private static CommandException syntax(String cause) {
        return CommandException.error("syntax error, " + cause);
    }
}
