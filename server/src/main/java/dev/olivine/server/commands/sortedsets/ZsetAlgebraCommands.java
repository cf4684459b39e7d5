package dev.olivine.server.commands.sortedsets;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Request;
import dev.olivine.server.commands.sortedsets.ZsetCombination.CombinedResult;
import dev.olivine.server.commands.sortedsets.ZsetCombination.ZsetOperation;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.SortedSetValue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** ZINTER, ZUNION, ZDIFF and their variants. A plain set is read as if every score were 1. */
public final class ZsetAlgebraCommands {
    /** Estimated heap overhead for each member of a stored result. */
    static final int STORED_BYTES = 80;

    private static final String WEIGHING =
            " [WEIGHTS weight...] [AGGREGATE <SUM | MIN | MAX | COUNT>]";

    private static final byte[] ZADD = Bytes.of("ZADD").array();
    private static final int MEMBERS_PER_ZADD = 512;

    /** The most that a member takes in a ZADD, apart from its name. */
    private static final int LOGGED_BYTES = 64;

    private ZsetAlgebraCommands() {}

    public static CommandFamily family() {
        List<Command> commands = new ArrayList<>();
        declare(commands, ZsetOperation.INTER, WEIGHING, "that are in all of some sorted sets");
        declare(commands, ZsetOperation.UNION, WEIGHING, "that are in any of some sorted sets");
        declare(
                commands,
                ZsetOperation.DIFF,
                "",
                "of the first of some sorted sets that are in none of the others");
        commands.add(
                ZsetMemberCommands.sorted(read("zintercard numkeys key... [LIMIT limit]"))
                        .minArity(3)
                        .keys(new KeySpec.Counted(READ, 2, 1))
                        .summary("Counts the members that are in all of some sorted sets.")
                        .runs(ZsetAlgebraCommands::count));
        return new CommandFamily("sorted-set", commands);
    }

    private static void declare(
            List<Command> commands, ZsetOperation operation, String options, String meaning) {
        String name = "z" + operation.name().toLowerCase(Locale.ROOT);
        commands.add(
                ZsetMemberCommands.sorted(
                                read(name + " numkeys key..." + options + " [WITHSCORES]"))
                        .minArity(3)
                        .keys(new KeySpec.Counted(READ, 2, 1))
                        .summary("Returns the members " + meaning + ".")
                        .runs(call -> reply(call, operation)));
        commands.add(
                ZsetMemberCommands.sorted(
                                write(name + "store destination numkeys key..." + options))
                        .minArity(4)
                        .key(OVERWRITE)
                        .keys(new KeySpec.Counted(READ, 3, 1))
                        .grows()
                        .summary("Stores the members " + meaning + ".")
                        .runs(call -> store(call, operation)));
    }

    private static void count(Call call) {
        call.reply()
                .integer(
                        new ZsetCombination(call, ZsetOperation.INTER, CombinedResult.COUNT)
                                .count());
    }

    private static void store(Call call, ZsetOperation operation) {
        Key destination = call.nextKey();
        ZsetCombination combination = new ZsetCombination(call, operation, CombinedResult.STORE);
        List<ScoredMember> members = combination.members();
        int longest = 0;
        for (ScoredMember member : members) {
            call.memory().spendOnCopy(member.name.length(), STORED_BYTES);
            longest = Math.max(longest, member.name.length());
        }
        SortedSetValue result = call.db().overwriting().sortedSet(destination);
        result.expect(members.size(), longest);
        result.reserve(members.size());
        if (combination.countsInputs() && call.effects().areWanted()) {
            logResult(call, destination, members);
        }
        // The names are views of the inputs, and the destination may be one of those.
        result.beginFilling();
        for (ScoredMember member : members) {
            result.add(member.name, member.score);
        }
        finishStoring(call, destination, result);
    }

    /** Logs a result as DEL and ZADD, for Valkey, which could not compute it. */
    private static void logResult(Call call, Key destination, List<ScoredMember> members) {
        long bytes = 0;
        for (ScoredMember member : members) {
            bytes += (long) member.name.length() + LOGGED_BYTES;
        }
        call.memory()
                .requireForLog(
                        bytes + (long) destination.length() * (members.size() / MEMBERS_PER_ZADD));
        if (call.db().find(destination) != null) {
            call.effects().logAs(UnitOfWork.DEL, destination);
        }
        byte[] score = new byte[Doubles.MAX_LENGTH];
        for (int from = 0; from < members.size(); from += MEMBERS_PER_ZADD) {
            List<byte[]> words = new ArrayList<>(List.of(ZADD, destination.toArray()));
            for (ScoredMember member :
                    members.subList(from, Math.min(from + MEMBERS_PER_ZADD, members.size()))) {
                words.add(Arrays.copyOf(score, Doubles.write(member.score, score, 0)));
                words.add(member.name.toArray());
            }
            call.effects().logAs(Request.of(words));
        }
    }

    /** Replaces the destination with a result that has been filled, and replies with its size. */
    static void finishStoring(Call call, Key destination, SortedSetValue result) {
        if (result.isEmpty()) {
            call.db().delete(destination);
        }
        result.endFilling();
        call.reply().integer(result.size());
    }

    private static void reply(Call call, ZsetOperation operation) {
        ZsetCombination combination = new ZsetCombination(call, operation, CombinedResult.REPLY);
        List<ScoredMember> members = combination.members();
        Reply reply = call.reply();
        reply.array(
                combination.withScores() ? reply.lengthOfPairs(members.size()) : members.size());
        members.forEach(member -> member.writeTo(reply, combination.withScores()));
    }
}
