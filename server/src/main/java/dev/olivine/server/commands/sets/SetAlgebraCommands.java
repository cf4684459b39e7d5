package dev.olivine.server.commands.sets;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.UNORDERED;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** SINTER, SUNION, SDIFF, their STORE forms, and SINTERCARD. */
public final class SetAlgebraCommands {
    /** Estimated heap overhead for each member of a result that is a set. */
    private static final int MEMBER_BYTES = 48;

    /**
     * With up to this many sets, SDIFF and SUNION probe each for each member, however small they
     * are.
     */
    private static final int FEW_SETS = 8;

    private enum SetOperation {
        INTER("that are in all of some sets"),
        UNION("that are in any of some sets"),
        DIFF("of the first of some sets that are in none of the others");

        private final String meaning;

        SetOperation(String meaning) {
            this.meaning = meaning;
        }
    }

    private SetAlgebraCommands() {}

    public static CommandFamily family() {
        List<Command> commands = new ArrayList<>();
        for (SetOperation operation : SetOperation.values()) {
            String name = "s" + operation.name().toLowerCase(Locale.ROOT);
            commands.add(
                    SetMemberCommands.set(read(name + " key..."))
                            .minArity(2)
                            .allKeys(READ)
                            .tips(UNORDERED)
                            .summary("Returns the members " + operation.meaning + ".")
                            .runs(call -> reply(call, operation)));
            commands.add(
                    SetMemberCommands.set(write(name + "store destination key..."))
                            .minArity(3)
                            .key(OVERWRITE)
                            .keys(new KeySpec.Range(READ, 2, KeySpec.ALL, 1))
                            .grows()
                            .summary("Stores the members " + operation.meaning + ".")
                            .runs(call -> store(call, operation)));
        }
        commands.add(
                SetMemberCommands.set(read("sintercard numkeys key... [LIMIT limit]"))
                        .minArity(3)
                        .keys(new KeySpec.Counted(READ, 2, 1))
                        .summary("Counts the members that are in all of some sets.")
                        .runs(SetAlgebraCommands::countCommon));
        return new CommandFamily("set", commands);
    }

    private static void reply(Call call, SetOperation operation) {
        List<Key> keys = CountArguments.nextKeys(call, call.remaining());
        List<SetValue> sets = sets(call, keys, operation);
        Reply reply = call.reply();
        if (needsResultSet(sets, operation)) {
            // This set is never stored, so any key will do.
            SetValue result = combine(call, keys.getFirst(), sets, operation);
            reply.set(result.size());
            reply.names(result.cursor());
            return;
        }
        int start = reply.size();
        int count = 0;
        if (operation == SetOperation.UNION) {
            // Each set adds the members that none before it has.
            List<SetValue> latestFirst = new ArrayList<>(sets.size());
            for (SetValue set : sets) {
                latestFirst.addFirst(set);
                count += writeAgreed(reply, latestFirst, false);
            }
        } else {
            count = writeAgreed(reply, sets, operation == SetOperation.INTER);
        }
        int end = reply.size();
        reply.set(count);
        reply.moveBack(end, start);
    }

    /**
     * Returns whether to build a result before replying. That keeps a union of integers in order.
     */
    private static boolean needsResultSet(List<SetValue> sets, SetOperation operation) {
        return switch (operation) {
            case INTER -> false;
            case DIFF -> sets.size() > FEW_SETS;
            case UNION -> sets.size() > FEW_SETS || sets.stream().allMatch(SetValue::isInOrder);
        };
    }

    /** Writes those members of the first set that all the others have, or none, and counts them. */
    private static int writeAgreed(Reply reply, List<SetValue> sets, boolean have) {
        int count = 0;
        for (MemberCursor member = candidates(sets, have); member.next(); ) {
            if (othersAgree(member, sets, have)) {
                reply.bulk(member.name());
                count++;
            }
        }
        return count;
    }

    private static void store(Call call, SetOperation operation) {
        Key destination = call.nextKey();
        List<SetValue> sets =
                sets(call, CountArguments.nextKeys(call, call.remaining()), operation);
        SetValue result = combine(call, destination, sets, operation);
        if (result.isEmpty()) {
            call.db().delete(destination);
        }
        result.endFilling();
        call.reply().integer(result.size());
    }

    private static void countCommon(Call call) {
        long count = CountArguments.nextAtLeast(call, 1, "numkeys should be greater than 0");
        if (count > call.remaining()) {
            throw CommandException.error("Number of keys can't be greater than number of args");
        }
        List<Key> keys = CountArguments.nextKeys(call, count);
        long limit = 0;
        while (call.remaining() >= 2 && call.accept("LIMIT")) {
            limit = CountArguments.nextAtLeast(call, 0, "LIMIT can't be negative");
        }
        call.expectEnd();
        List<SetValue> sets = sets(call, keys, SetOperation.INTER);
        long common = 0;
        for (MemberCursor member = candidates(sets, true); member.next(); ) {
            if (othersAgree(member, sets, true) && ++common == limit) {
                break;
            }
        }
        call.reply().integer(common);
    }

    /**
     * Returns the result as a set that is being filled, and so has not replaced the key's value.
     */
    private static SetValue combine(
            Call call, Key key, List<SetValue> sets, SetOperation operation) {
        SetValue result = call.db().overwriting().set(key);
        result.beginFilling();
        switch (operation) {
            case UNION -> {
                int largest = 0;
                for (SetValue set : sets) {
                    largest = Math.max(largest, set.size());
                }
                call.memory().spend((long) MEMBER_BYTES / 2 * largest);
                result.reserve(largest);
                sets.forEach(set -> addAgreed(call, result, List.of(set), true));
            }
            case INTER -> addAgreed(call, result, sets, true);
            case DIFF -> {
                // Among many sets, walking a smaller one costs less than probing it for each
                // member.
                int leastProbed = sets.size() > FEW_SETS ? sets.getFirst().size() : 0;
                addAgreed(
                        call,
                        result,
                        sets.stream().filter(set -> set.size() >= leastProbed).toList(),
                        false);
                sets.stream()
                        .filter(set -> set.size() < leastProbed)
                        .forEach(set -> subtract(result, set));
            }
        }
        return result;
    }

    /** Adds those members of the first set that all the others have, or that none of them has. */
    private static void addAgreed(Call call, SetValue result, List<SetValue> sets, boolean have) {
        for (MemberCursor member = candidates(sets, have); member.next(); ) {
            if (othersAgree(member, sets, have) && result.add(member)) {
                call.memory().spendOnCopy(member.name().maxLength(), MEMBER_BYTES);
            }
        }
    }

    private static void subtract(SetValue result, SetValue other) {
        for (MemberCursor member = other.cursor(); member.next(); ) {
            result.remove(member.name().bytes());
        }
    }

    /** Returns the members of the first set, or at least those that the others all have. */
    private static MemberCursor candidates(List<SetValue> sets, boolean shared) {
        return shared && sets.size() > 1
                ? sets.getFirst().likelyShared(sets.get(1))
                : sets.getFirst().cursor();
    }

    /** Returns whether all sets after the first have a member, or whether all lack it. */
    private static boolean othersAgree(MemberCursor member, List<SetValue> sets, boolean have) {
        for (int i = 1; i < sets.size(); i++) {
            if (sets.get(i).contains(member) != have) {
                return false;
            }
        }
        return true;
    }

    /** Looks the sets up. Those of an intersection come with the smallest first. */
    private static List<SetValue> sets(Call call, List<Key> keys, SetOperation operation) {
        List<SetValue> sets = new ArrayList<>(keys.size());
        for (Key key : keys) {
            sets.add(call.db().reading().set(key));
        }
        if (operation == SetOperation.INTER) {
            sets.sort(Comparator.comparingInt(SetValue::size));
        }
        return sets;
    }
}
