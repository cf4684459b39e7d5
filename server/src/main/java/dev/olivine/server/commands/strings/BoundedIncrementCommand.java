package dev.olivine.server.commands.strings;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.protocol.Decimals;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;

/**
 * INCREX, which adds to a number within bounds and may change its key's expiry. It replies with the
 * new number and with how much was added, and is logged as a SET.
 */
public final class BoundedIncrementCommand {
    private static final BigDecimal LOWEST = Decimals.LARGEST.negate();

    private BoundedIncrementCommand() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "string",
                CounterCommands.counter(
                                "increx key [BYFLOAT amount | BYINT increment] [SATURATE] [LBOUND"
                                        + " lower-bound] [UBOUND upper-bound] ["
                                        + StringWriteCommands.EXPIRY_USAGE
                                        + " | PERSIST] [ENX]")
                        .minArity(2)
                        .summary("Adds to a number within bounds, and may change its expiry.")
                        .differs("From Redis 8. BYFLOAT adds in decimal, as INCRBYFLOAT does.")
                        .runs(BoundedIncrementCommand::increment));
    }

    private static void increment(Call call) {
        Key key = call.nextKey();
        IncrementOptions options = new IncrementOptions(call);
        if (options.decimalAmount == null) {
            addInteger(call, key, options);
        } else {
            addDecimal(call, key, options, options.decimalAmount);
        }
    }

    private static void addInteger(Call call, Key key, IncrementOptions options) {
        long low =
                options.lowerBound == null
                        ? Long.MIN_VALUE
                        : Arguments.parseLong(
                                options.lowerBound, "LBOUND is not an integer or out of range");
        long high =
                options.upperBound == null
                        ? Long.MAX_VALUE
                        : Arguments.parseLong(
                                options.upperBound, "UBOUND is not an integer or out of range");
        options.check(call, low <= high);
        Entry entry = call.db().find(key);
        long old = CounterCommands.integerIn(entry);
        long amount = options.integerAmount;
        long sum = old + amount;
        boolean overflows = (sum < old) != (amount < 0);
        long result = overflows ? (amount < 0 ? low : high) : Math.clamp(sum, low, high);
        if (!options.saturates && (overflows || result != sum)) {
            result = old;
        } else if ((result - old < 0) != (result < old)) {
            throw CommandException.error("applied increment would overflow");
        } else {
            call.events().name("incrby");
            store(call, key, entry, Bytes.of(Integers.toBytes(result)), options);
        }
        call.reply().array(2);
        call.reply().integer(result);
        call.reply().integer(result - old);
    }

    private static void addDecimal(
            Call call, Key key, IncrementOptions options, BigDecimal amount) {
        BigDecimal low =
                options.lowerBound == null
                        ? LOWEST
                        : IncrementOptions.decimal(options.lowerBound, "LBOUND");
        BigDecimal high =
                options.upperBound == null
                        ? Decimals.LARGEST
                        : IncrementOptions.decimal(options.upperBound, "UBOUND");
        options.check(call, low.compareTo(high) <= 0);
        Entry entry = call.db().find(key);
        BigDecimal old =
                entry == null
                        ? BigDecimal.ZERO
                        : IncrementOptions.decimal(entry.prefix(Decimals.MAX_LENGTH + 1), "value");
        if (Decimals.overflows(old)) {
            throw CommandException.error("value cannot be Infinity");
        }
        BigDecimal sum = old.add(amount);
        BigDecimal bounded = sum.max(low).min(high).max(LOWEST).min(Decimals.LARGEST);
        boolean applies = options.saturates || bounded.compareTo(sum) == 0;
        BigDecimal applied = applies ? bounded.subtract(old) : BigDecimal.ZERO;
        if (Decimals.overflows(applied)) {
            throw CommandException.error("applied increment would be Infinity");
        }
        byte[] result = Decimals.format(applies ? bounded : old);
        if (applies) {
            CounterCommands.requireRoomFor(call, result.length);
            call.events().name("incrbyfloat");
            store(call, key, entry, Bytes.of(result), options);
        }
        byte[] appliedText = Decimals.format(applied);
        call.reply().array(2);
        call.reply().decimal(result, result.length);
        call.reply().decimal(appliedText, appliedText.length);
    }

    private static void store(
            Call call, Key key, @Nullable Entry entry, Bytes value, IncrementOptions options) {
        long old = entry == null ? NO_DEADLINE : entry.deadline();
        long deadline = options.deadlineAfter(old);
        if (options.setsDeadline(old) && call.hasPassed(deadline)) {
            call.effects().deleteAndLog(key);
            return;
        }
        call.effects().putAndLog(key, value, deadline);
        if (options.setsDeadline(old)) {
            call.events().announce("expire", call.db(), key);
        } else if (deadline != old) {
            call.events().announce("persist", call.db(), key);
        }
    }
}
