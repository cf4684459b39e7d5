package dev.olivine.server.commands.strings;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.protocol.Decimals;
import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;

/**
 * The options of INCREX. None may be repeated. The bounds stay text until the kind of number is
 * known.
 */
final class IncrementOptions {
    private static final ExpiryOption[] EXPIRY_OPTIONS = ExpiryOption.values();

    long integerAmount = 1;

    /** Null unless BYFLOAT was given. */
    @Nullable BigDecimal decimalAmount;

    @Nullable Bytes lowerBound;
    @Nullable Bytes upperBound;
    boolean saturates;

    private boolean hasAmount;
    private @Nullable ExpiryOption expiry;
    private Bytes expiryAmount = Bytes.EMPTY;
    private long deadline = NO_DEADLINE;
    private boolean persists;
    private boolean onlyIfNoDeadline;

    /** Reads the rest of the arguments. */
    IncrementOptions(Call call) {
        while (call.hasNext()) {
            if (!acceptFlag(call) && !(call.remaining() > 1 && acceptWithValue(call))) {
                throw CommandException.syntax();
            }
        }
    }

    /** Parses a decimal number, which may be infinite. */
    static BigDecimal decimal(Bytes text, String name) {
        try {
            return Decimals.parse(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw CommandException.error(name + " is not a valid float");
        }
    }

    /** Finishes the checks, once the caller has parsed the bounds. */
    void check(Call call, boolean boundsAreInOrder) {
        if (!boundsAreInOrder) {
            throw CommandException.error("LBOUND can't be greater than UBOUND");
        } else if (expiry != null) {
            deadline = expiry.resolvePositive(call, Arguments.parseLong(expiryAmount));
        } else if (onlyIfNoDeadline) {
            throw CommandException.error("ENX flag requires an expiration");
        }
    }

    /** Returns whether a key that has this deadline, or none, is to get the one that was given. */
    boolean setsDeadline(long old) {
        return expiry != null && !(onlyIfNoDeadline && old != NO_DEADLINE);
    }

    long deadlineAfter(long old) {
        return setsDeadline(old) || persists ? deadline : old;
    }

    private boolean acceptFlag(Call call) {
        if (!saturates && call.accept("SATURATE")) {
            saturates = true;
        } else if (!persists && !onlyIfNoDeadline && call.accept("ENX")) {
            onlyIfNoDeadline = true;
        } else if (!persists && !onlyIfNoDeadline && expiry == null && call.accept("PERSIST")) {
            persists = true;
        } else {
            return false;
        }
        return true;
    }

    private boolean acceptWithValue(Call call) {
        if (!hasAmount && call.accept("BYINT")) {
            integerAmount = call.nextLong("Increment is not an integer or out of range");
            hasAmount = true;
        } else if (!hasAmount && call.accept("BYFLOAT")) {
            decimalAmount = decimal(call.nextBytes(), "Increment");
            hasAmount = true;
            if (Decimals.overflows(decimalAmount)) {
                throw CommandException.error("BYFLOAT increment cannot be Infinity");
            }
        } else if (lowerBound == null && call.accept("LBOUND")) {
            lowerBound = call.nextBytes();
        } else if (upperBound == null && call.accept("UBOUND")) {
            upperBound = call.nextBytes();
        } else {
            return expiry == null && !persists && acceptExpiry(call);
        }
        return true;
    }

    private boolean acceptExpiry(Call call) {
        for (ExpiryOption candidate : EXPIRY_OPTIONS) {
            if (call.accept(candidate.name())) {
                expiry = candidate;
                expiryAmount = call.nextBytes();
                return true;
            }
        }
        return false;
    }
}
