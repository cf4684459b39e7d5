package dev.olivine.server.commands.strings;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

/**
 * The options that SET, MSETEX and GETEX share. An option may be repeated, in which case its last
 * value counts. Options that exclude each other, such as EX and PX, are a syntax error.
 */
final class SetOptions {
    private static final ExpiryOption[] EXPIRY_OPTIONS = ExpiryOption.values();
    private static final SetCondition[] CONDITIONS = SetCondition.values();

    /** The command being parsed, which decides the options that are allowed. */
    enum Variant {
        SET,
        MSETEX,
        GETEX
    }

    private @Nullable SetCondition condition;
    private Bytes operand = Bytes.EMPTY;
    private @Nullable ExpiryOption expiry;
    private Bytes amount = Bytes.EMPTY;
    private long deadline = NO_DEADLINE;
    private boolean returnsOld;

    /** Whether KEEPTTL was given or, for GETEX, PERSIST. */
    private boolean keepTtlOrPersist;

    private SetOptions() {}

    /** Reads the rest of the arguments. */
    static SetOptions parse(Call call, Variant command) {
        SetOptions options = new SetOptions();
        while (call.hasNext()) {
            if (!options.acceptDeadline(call)
                    && !options.acceptCondition(call, command)
                    && !options.acceptFlag(call, command)) {
                throw CommandException.syntax();
            }
        }
        if (options.expiry != null) {
            if (options.keepTtlOrPersist) {
                throw CommandException.syntax();
            }
            options.deadline =
                    options.expiry.resolvePositive(call, Arguments.parseLong(options.amount));
        }
        return options;
    }

    boolean allows(@Nullable Entry entry) {
        return condition == null || condition.holds(entry, operand);
    }

    /** Returns whether {@link #allows} or {@link #deadlineAfter} looks at the entry. */
    boolean dependOnOld() {
        return condition != null || keepTtlOrPersist;
    }

    boolean returnsOld() {
        return returnsOld;
    }

    boolean persists() {
        return keepTtlOrPersist;
    }

    /** Returns the deadline in Unix milliseconds, or {@code NO_DEADLINE} if none was given. */
    long deadline() {
        return deadline;
    }

    /** Returns the deadline for the value that replaces {@code old}, honoring KEEPTTL. */
    long deadlineAfter(@Nullable Entry old) {
        return keepTtlOrPersist && old != null ? old.deadline() : deadline;
    }

    private boolean acceptDeadline(Call call) {
        for (ExpiryOption candidate : EXPIRY_OPTIONS) {
            // Given EX twice, Valkey and Redis rewrite only the last as PXAT in their log and
            // replication stream, so a replay must accept a mix.
            boolean fits = expiry == null || expiry == candidate || call.isReplaying();
            if (fits && call.accept(candidate.name())) {
                expiry = candidate;
                amount = call.nextBytes();
                return true;
            }
        }
        return false;
    }

    private boolean acceptCondition(Call call, Variant command) {
        for (SetCondition candidate : CONDITIONS) {
            boolean offered =
                    command == Variant.SET || (command == Variant.MSETEX && !candidate.compares());
            // Valkey rejects a repeated IFEQ. The other comparisons come from Redis, which lets
            // them repeat.
            boolean free =
                    condition == null || (condition == candidate && candidate != SetCondition.IFEQ);
            if (offered && free && call.accept(candidate.name())) {
                condition = candidate;
                operand = candidate.compares() ? call.nextBytes() : Bytes.EMPTY;
                return true;
            }
        }
        return false;
    }

    private boolean acceptFlag(Call call, Variant command) {
        if (call.accept(command == Variant.GETEX ? "PERSIST" : "KEEPTTL")) {
            keepTtlOrPersist = true;
        } else if (command == Variant.SET && call.accept("GET")) {
            returnsOld = true;
        } else {
            return false;
        }
        return true;
    }
}
