package dev.olivine.server.commands.strings;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * The options that SET, MSETEX and GETEX share. An option may be repeated, and its last value
 * counts, but it may not meet a rival.
 */
final class SetOptions {
    private static final List<ExpiryOption> FORMS = List.of(ExpiryOption.values());
    private static final List<SetCondition> CONDITIONS = List.of(SetCondition.values());

    /** The commands differ in which options they take. */
    enum Of {
        SET,
        MSETEX,
        GETEX
    }

    private @Nullable SetCondition condition;
    private Bytes operand = Bytes.EMPTY;
    private @Nullable ExpiryOption form;
    private Bytes amount = Bytes.EMPTY;
    private long deadline = NO_DEADLINE;
    private boolean returnsOld;

    /** KEEPTTL, or for GETEX, PERSIST. */
    private boolean otherTtl;

    private SetOptions() {}

    /** Reads the rest of the arguments. */
    static SetOptions parse(Call call, Of command) {
        SetOptions options = new SetOptions();
        while (call.hasNext()) {
            if (!options.acceptDeadline(call)
                    && !options.acceptCondition(call, command)
                    && !options.acceptSwitch(call, command)) {
                throw CommandException.syntax();
            }
        }
        if (options.form != null) {
            if (options.otherTtl) {
                throw CommandException.syntax();
            }
            options.deadline = options.form.resolvePositive(call, Call.parseLong(options.amount));
        }
        return options;
    }

    boolean allows(@Nullable Entry entry) {
        return condition == null || condition.holds(entry, operand);
    }

    boolean returnsOld() {
        return returnsOld;
    }

    boolean persists() {
        return otherTtl;
    }

    /** The deadline that was given, or none. */
    long deadline() {
        return deadline;
    }

    /** The deadline of a value that replaces this entry. */
    long deadlineAfter(@Nullable Entry old) {
        return otherTtl && old != null ? old.deadline() : deadline;
    }

    private boolean acceptDeadline(Call call) {
        for (ExpiryOption candidate : FORMS) {
            // Of two EX options, the peers log and propagate only the last as PXAT.
            boolean fits = form == null || form == candidate || call.keyspace().isReplaying();
            if (fits && call.accept(candidate.name())) {
                form = candidate;
                amount = call.nextBytes();
                return true;
            }
        }
        return false;
    }

    private boolean acceptCondition(Call call, Of command) {
        for (SetCondition candidate : CONDITIONS) {
            boolean offered = command == Of.SET || (command == Of.MSETEX && !candidate.compares());
            // Valkey takes IFEQ only once; Redis, whose the other comparisons are, takes them
            // again.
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

    private boolean acceptSwitch(Call call, Of command) {
        if (call.accept(command == Of.GETEX ? "PERSIST" : "KEEPTTL")) {
            otherTtl = true;
        } else if (command == Of.SET && call.accept("GET")) {
            returnsOld = true;
        } else {
            return false;
        }
        return true;
    }
}
