package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotencyLimits;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.IdempotentMessage;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.function.Supplier;

/**
 * XCFGSET and XIDMPRECORD, and what an idempotent XADD does beyond adding its entry.
 *
 * <p>That XADD is logged as a plain one and an XIDMPRECORD. A replica whose clock is behind may
 * still remember a message that has expired here, and would drop an XADD with IDMP as a duplicate.
 */
public final class IdempotencyCommands {
    private static final Bytes XCFGSET = Bytes.of("XCFGSET");
    private static final Bytes XIDMPRECORD = Bytes.of("XIDMPRECORD");
    private static final Bytes IDMP = Bytes.of("IDMP");
    private static final String DURATION = "IDMP-DURATION";
    private static final String MAXSIZE = "IDMP-MAXSIZE";
    private static final int NOT_GIVEN = 0;
    private static final StreamId LOWEST_ENTRY = new StreamId(0, 1);

    private final Supplier<IdempotencyLimits> defaults;

    /** Takes the limits for a stream that has none yet. */
    public IdempotencyCommands(Supplier<IdempotencyLimits> defaults) {
        this.defaults = defaults;
    }

    public CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                StreamCommandSupport.onKey(
                                write("xcfgset key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]"),
                                KeyUse.UPDATE)
                        .minArity(2)
                        .fast()
                        .summary(
                                "Sets how long and how many messages of each producer a stream"
                                        + " remembers.")
                        .differs("From Redis 8.")
                        .runs(this::configure),
                StreamCommandSupport.onKey(
                                write("xidmprecord key producer-id idempotent-id entry-id"),
                                KeyUse.UPDATE)
                        .arity(5)
                        .grows()
                        .fast()
                        .summary("Has a stream remember that an entry was a producer's message.")
                        .differs("From Redis 8.")
                        .runs(this::record));
    }

    /**
     * Returns the entry that was added for a message, or null if the stream does not remember it.
     */
    static @Nullable StreamId find(Call call, StreamValue stream, Bytes producer, Bytes name) {
        IdempotencyState state = stream.idempotency();
        return state == null ? null : state.find(producer, name, call.now());
    }

    /**
     * Counts a duplicate. It is logged as an XADD with an ID that is too low to be added, so a
     * replica counts it too, and adds nothing even if it has forgotten the message.
     */
    static void countDuplicate(Call call, Key key, StreamValue stream, Bytes producer, Bytes name) {
        if (stream.idempotency() != null && !stream.lastId().isBefore(LOWEST_ENTRY)) {
            stream.editIdempotency(IdempotencyState::countDuplicate);
            call.effects()
                    .logAs(
                            StreamAddCommand.XADD,
                            key,
                            IDMP,
                            producer,
                            name,
                            StreamIdSyntax.text(LOWEST_ENTRY),
                            Bytes.EMPTY,
                            Bytes.EMPTY);
        }
    }

    /** Frees a few expired messages, after an entry has been added. */
    static void sweep(Call call, StreamValue stream) {
        IdempotencyState state = stream.idempotency();
        if (state != null && !state.isEmpty()) {
            long now = freeingTime(call, stream);
            if (state.advanceSweep(now)) {
                stream.editIdempotency(edited -> edited.sweep(now));
            }
        }
    }

    /**
     * The last ID's time bounds the clock, so that a replica whose clock is ahead frees no more.
     */
    private static long freeingTime(Call call, StreamValue stream) {
        long millis = stream.lastId().millis();
        return millis < 0 ? call.now() : Math.min(millis, call.now());
    }

    /** Has a stream remember a message, and logs that. */
    void remember(Call call, Key key, StreamValue stream, IdempotentMessage message) {
        IdempotencyState state = stream.idempotency();
        if (state == null || state.isBlank()) {
            // Whoever replays this may have other defaults.
            setLimits(call, key, stream, limitsOf(stream));
        }
        stream.editIdempotency(edited -> edited.remember(message, freeingTime(call, stream)));
        if (call.effects().areWanted()) {
            call.effects()
                    .logAs(
                            XIDMPRECORD,
                            key,
                            message.producer(),
                            message.name(),
                            StreamIdSyntax.text(message.id()));
        }
    }

    private void configure(Call call) {
        Key key = call.nextKey();
        StreamValue stream = StreamCommandSupport.existing(call.db().changing().stream(key));
        int duration = NOT_GIVEN;
        int size = NOT_GIVEN;
        if (!call.hasNext()) {
            throw CommandException.error("At least one parameter must be specified");
        }
        while (call.hasNext()) {
            if (StreamCommandSupport.acceptOption(call, DURATION)) {
                duration =
                        nextLimit(
                                call,
                                DURATION,
                                duration,
                                IdempotencyLimits.MAX_DURATION_SECONDS,
                                "seconds");
            } else if (StreamCommandSupport.acceptOption(call, MAXSIZE)) {
                size = nextLimit(call, MAXSIZE, size, IdempotencyLimits.MAX_SIZE, "entries");
            } else {
                throw CommandException.syntax();
            }
        }
        IdempotencyLimits old = limitsOf(stream);
        IdempotencyLimits limits =
                new IdempotencyLimits(
                        duration == NOT_GIVEN ? old.durationSeconds() : duration,
                        size == NOT_GIVEN ? old.maxSize() : size);
        if (stream.idempotency() == null || !limits.equals(old)) {
            setLimits(call, key, stream, limits);
        }
        call.reply().ok();
    }

    private void record(Call call) {
        Key key = call.nextKey();
        Bytes producer = call.nextBytes();
        Bytes name = call.nextBytes();
        StreamId id = StreamIdSyntax.exact(call.nextBytes());
        if (producer.length() == 0 || name.length() == 0) {
            throw CommandException.error(
                    (producer.length() == 0 ? "producer" : "idempotent") + " ID must be non-empty");
        }
        StreamValue stream = StreamCommandSupport.existing(call.db().changing().stream(key));
        // A replay takes the record as it is: its entry may be gone, and an older one had expired.
        StreamId known = find(call, stream, producer, name);
        if (!call.isReplaying() && stream.find(id) == null) {
            throw CommandException.error("No such message in stream");
        } else if (!call.isReplaying() && known != null && !known.equals(id)) {
            throw CommandException.error(
                    "IID already exists for this producer with a different stream ID");
        } else if (call.isReplaying() || known == null) {
            remember(call, key, stream, new IdempotentMessage(producer, name, id));
        }
        call.reply().ok();
    }

    private IdempotencyLimits limitsOf(StreamValue stream) {
        IdempotencyState state = stream.idempotency();
        return state == null ? defaults.get() : state.limits();
    }

    private static void setLimits(
            Call call, Key key, StreamValue stream, IdempotencyLimits limits) {
        stream.resetIdempotency(limits);
        logLimits(call, key, limits);
    }

    private static void logLimits(Call call, Key key, IdempotencyLimits limits) {
        call.effects()
                .logAs(
                        XCFGSET,
                        key,
                        Bytes.of(DURATION),
                        StreamCommandSupport.number(limits.durationSeconds()),
                        Bytes.of(MAXSIZE),
                        StreamCommandSupport.number(limits.maxSize()));
    }

    private static int nextLimit(Call call, String option, int earlier, int most, String unit) {
        if (earlier != NOT_GIVEN) {
            throw CommandException.error(option + " specified multiple times");
        }
        long limit = call.nextLong();
        if (limit < 1 || limit > most) {
            throw CommandException.error(option + " must be between 1 and " + most + " " + unit);
        }
        return (int) limit;
    }
}
