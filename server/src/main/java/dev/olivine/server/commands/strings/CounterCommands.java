package dev.olivine.server.commands.strings;

import static dev.olivine.server.dispatch.api.AclCategory.STRING;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.protocol.Decimals;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

/**
 * INCR, DECR and the other commands that treat a string as a number. A missing key counts as 0, and
 * an existing key keeps its TTL.
 */
public final class CounterCommands {
    private static final Bytes ZERO = Bytes.of("0");

    private CounterCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "string",
                counter("incr key")
                        .arity(2)
                        .summary("Adds one to an integer.")
                        .runs(call -> add(call, call.nextKey(), 1)),
                counter("decr key")
                        .arity(2)
                        .summary("Subtracts one from an integer.")
                        .runs(call -> add(call, call.nextKey(), -1)),
                counter("incrby key increment")
                        .arity(3)
                        .summary("Adds to an integer.")
                        .runs(call -> add(call, call.nextKey(), call.nextLong())),
                counter("decrby key decrement")
                        .arity(3)
                        .summary("Subtracts from an integer.")
                        .runs(CounterCommands::subtract),
                counter("incrbyfloat key amount")
                        .arity(3)
                        .summary("Adds to a decimal number.")
                        .differs(
                                "Adds in decimal, to 17 places: 1234.56 stays 1234.56, where Valkey"
                                        + " gives 1234.56000000000000005.")
                        .runs(CounterCommands::addDecimal));
    }

    static CommandBuilder counter(String usage) {
        return write(usage).key(READ_AND_UPDATE).withValue().grows().fast().in(STRING);
    }

    static long integerIn(@Nullable Entry entry) {
        return entry == null ? 0 : Arguments.parseLong(entry.prefix(Integers.MAX_LENGTH + 1));
    }

    /**
     * A short argument such as 1e4000 expands to a long value, both in the keyspace and in the log.
     */
    static void requireRoomFor(Call call, int digits) {
        call.memory().require(digits);
        call.memory().requireForLog(digits);
    }

    private static void subtract(Call call) {
        Key key = call.nextKey();
        long amount = call.nextLong();
        if (amount == Long.MIN_VALUE) {
            throw CommandException.error("decrement would overflow");
        }
        add(call, key, -amount);
    }

    private static void add(Call call, Key key, long amount) {
        call.events().name("incrby");
        Entry entry = call.db().find(key);
        long sum;
        try {
            sum = Math.addExact(integerIn(entry), amount);
        } catch (ArithmeticException e) {
            throw CommandException.error("increment or decrement would overflow");
        }
        call.db().put(key, call.digitsOf(sum), entry == null ? NO_DEADLINE : entry.deadline());
        call.reply().integer(sum);
    }

    private static void addDecimal(Call call) {
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        Bytes sum =
                sum(entry == null ? ZERO : entry.prefix(Decimals.MAX_LENGTH + 1), call.nextBytes());
        requireRoomFor(call, sum.length());
        call.effects().putAndLog(key, sum, entry == null ? NO_DEADLINE : entry.deadline());
        call.reply().bulk(sum);
    }

    private static Bytes sum(Bytes a, Bytes b) {
        try {
            return Bytes.of(
                    Decimals.add(
                            a.array(), a.offset(), a.length(), b.array(), b.offset(), b.length()));
        } catch (NumberFormatException e) {
            throw CommandException.error("value is not a valid float");
        } catch (ArithmeticException e) {
            throw CommandException.error("increment would produce NaN or Infinity");
        }
    }
}
