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
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.SetValue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** SINTER, SUNION, SDIFF, their STORE forms, and SINTERCARD. */
public final class SetAlgebraCommands {
    /** Estimated heap overhead for each member of a result, in a Java set and in the stored set. */
    private static final int MEMBER_BYTES = 128;

    /**
     * With up to this many sets, SDIFF probes each for each member instead of building a result.
     */
    private static final int FEW_SETS = 8;

    private enum Operation {
        INTER("that are in all of some sets"),
        UNION("that are in any of some sets"),
        DIFF("of the first of some sets that are in none of the others");

        private final String meaning;

        Operation(String meaning) {
            this.meaning = meaning;
        }
    }

    private SetAlgebraCommands() {}

    public static CommandFamily family() {
        List<Command> commands = new ArrayList<>();
        for (Operation operation : Operation.values()) {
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

    private static void reply(Call call, Operation operation) {
        if (operation == Operation.INTER
                || (operation == Operation.DIFF && call.remaining() <= FEW_SETS)) {
            filter(call, operation == Operation.INTER);
            return;
        }
        Set<Bytes> result = combine(call, operation);
        call.reply().set(result.size());
        SetValue.arrange(result).forEach(call.reply()::bulk);
    }

    /** Writes an intersection or difference straight to the reply, with no intermediate set. */
    private static void filter(Call call, boolean common) {
        List<SetValue> sets = sets(call, CountArguments.nextKeys(call, call.remaining()));
        if (common) {
            sets.sort(Comparator.comparingInt(SetValue::size));
        }
        List<SetValue> others = sets.subList(1, sets.size());
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        for (Member member : sets.getFirst()) {
            if (others.stream().allMatch(other -> (other.get(member.name()) != null) == common)) {
                reply.bulk(member.name());
                count++;
            }
        }
        int end = reply.size();
        reply.set(count);
        reply.moveBack(end, start);
    }

    private static void store(Call call, Operation operation) {
        Key destination = call.nextKey();
        Set<Bytes> result = combine(call, operation);
        result.forEach(member -> call.memory().spend(member.length()));
        if (result.isEmpty()) {
            call.db().delete(destination);
        }
        SetValue stored = call.db().overwriting().set(destination);
        result.forEach(stored::add);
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
        List<SetValue> sets = sets(call, keys);
        sets.sort(Comparator.comparingInt(SetValue::size));
        long common = 0;
        for (Member member : sets.getFirst()) {
            if (isInAllOthers(member.name(), sets) && ++common == limit) {
                break;
            }
        }
        call.reply().integer(common);
    }

    private static Set<Bytes> combine(Call call, Operation operation) {
        List<SetValue> sets = sets(call, CountArguments.nextKeys(call, call.remaining()));
        Set<Bytes> result = new LinkedHashSet<>();
        Consumer<Member> add =
                member -> call.memory().spend(result.add(member.name()) ? MEMBER_BYTES : 0);
        switch (operation) {
            case UNION -> sets.forEach(set -> set.forEach(add));
            case INTER -> {
                sets.sort(Comparator.comparingInt(SetValue::size));
                for (Member member : sets.getFirst()) {
                    if (isInAllOthers(member.name(), sets)) {
                        add.accept(member);
                    }
                }
            }
            case DIFF -> {
                sets.getFirst().forEach(add);
                sets.subList(1, sets.size()).forEach(other -> subtract(result, other));
            }
        }
        return result;
    }

    /** Removes {@code other}'s members from the result, iterating over whichever is smaller. */
    private static void subtract(Set<Bytes> result, SetValue other) {
        if (other.size() < result.size()) {
            other.forEach(member -> result.remove(member.name()));
        } else {
            result.removeIf(member -> other.get(member) != null);
        }
    }

    private static boolean isInAllOthers(Bytes member, List<SetValue> sets) {
        for (int i = 1; i < sets.size(); i++) {
            if (sets.get(i).get(member) == null) {
                return false;
            }
        }
        return true;
    }

    private static List<SetValue> sets(Call call, List<Key> keys) {
        return new ArrayList<>(keys.stream().map(call.db().reading()::set).toList());
    }
}
