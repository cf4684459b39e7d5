package dev.olivine.server.commands.sortedsets;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;
import static dev.olivine.server.dispatch.api.KeyUse.REMOVE;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.protocol.Doubles;
import dev.olivine.server.commands.collections.MemberArguments;
import dev.olivine.server.commands.collections.RandomMembers;
import dev.olivine.server.commands.collections.ScanCall;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.SortedSetValue;

/** The commands on named members of one sorted set. */
public final class ZsetMemberCommands {
    private ZsetMemberCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "sorted-set",
                sorted(write("zadd key [NX | XX] [GT | LT] [CH] [INCR] <score member>..."))
                        .minArity(4)
                        .key(UPDATE)
                        .grows()
                        .fast()
                        .summary("Adds members or changes their scores, if any conditions hold.")
                        .runs(call -> add(call, false)),
                sorted(write("zincrby key increment member"))
                        .arity(4)
                        .key(READ_AND_UPDATE)
                        .grows()
                        .fast()
                        .summary("Adds to a member's score.")
                        .runs(call -> add(call, true)),
                sorted(write("zrem key member..."))
                        .minArity(3)
                        .key(REMOVE)
                        .fast()
                        .neverGrows()
                        .summary("Removes members, and counts them.")
                        .runs(ZsetMemberCommands::remove),
                sorted(read("zcard key"))
                        .arity(2)
                        .key(INSPECT)
                        .fast()
                        .summary("Returns a sorted set's size.")
                        .runs(call -> call.reply().integer(reading(call).size())),
                sorted(read("zscore key member"))
                        .arity(3)
                        .key(READ)
                        .fast()
                        .summary("Returns a member's score.")
                        .runs(call -> replyScore(call, reading(call))),
                sorted(read("zmscore key member..."))
                        .minArity(3)
                        .key(READ)
                        .fast()
                        .summary("Returns the scores of some members.")
                        .runs(ZsetMemberCommands::scores),
                sorted(read("zrank key member [WITHSCORE]"))
                        .minArity(3)
                        .key(READ)
                        .fast()
                        .summary("Returns how many members come before one.")
                        .runs(call -> rank(call, false)),
                sorted(read("zrevrank key member [WITHSCORE]"))
                        .minArity(3)
                        .key(READ)
                        .fast()
                        .summary("Returns how many members come after one.")
                        .runs(call -> rank(call, true)),
                sorted(read("zrandmember key [count [WITHSCORES]]"))
                        .minArity(2)
                        .key(READ)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns random members. With a negative count they may repeat.")
                        .differs(RandomMembers.LIMIT)
                        .runs(
                                call ->
                                        RandomMembers.reply(
                                                call,
                                                call.db().reading()::sortedSet,
                                                "WITHSCORES",
                                                (reply, member) -> reply.score(member.score()))),
                sorted(read("zscan key cursor [MATCH pattern] [COUNT count] [NOSCORES]"))
                        .minArity(3)
                        .key(READ)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns some members with their scores, and a cursor for more.")
                        .differs("A large set's scores are not padded to 17 digits.")
                        .runs(
                                call ->
                                        ScanCall.members(
                                                call,
                                                ValueType.SORTED_SET,
                                                call.db().reading()::sortedSet)));
    }

    static CommandBuilder sorted(CommandBuilder command) {
        return command.in(AclCategory.SORTEDSET);
    }

    /** Reads a floating-point argument, which may be infinite, or fails with {@code error}. */
    public static double nextScore(Call call, String error) {
        Bytes text = call.nextBytes();
        try {
            return call.isReplaying()
                    ? Doubles.parseAsRedis(text.array(), text.offset(), text.length())
                    : Doubles.parse(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw CommandException.error(error);
        }
    }

    private static SortedSetValue reading(Call call) {
        return call.db().reading().sortedSet(call.nextKey());
    }

    private static void add(Call call, boolean increments) {
        Key key = call.nextKey();
        ZaddOptions options = ZaddOptions.parse(call, increments);
        int first = call.position();
        double[] scores = new double[call.remaining() / 2];
        int longest = 0;
        for (int i = 0; i < scores.length; i++) {
            scores[i] = nextScore(call, "value is not a valid float");
            longest = Math.max(longest, call.nextBytes().length());
        }
        SortedSetValue set = call.db().changing().sortedSet(key);
        call.requireRoom(set, scores.length);
        call.events().name(options.increments() ? "zincr" : "zadd");
        if (options.increments()) {
            call.seek(first + 1);
            increment(call, set, options, scores[0]);
            return;
        }
        set.expect(scores.length, longest);
        set.beginFilling();
        int before = set.size();
        int changed = 0;
        for (int i = 0; i < scores.length; i++) {
            call.seek(first + 2 * i + 1);
            MemberArguments.prefetch(call, set, 2);
            double old = set.score(call.nextBytes());
            if (options.allow(old, scores[i]) && old != scores[i]) {
                set.addSought(scores[i]);
                changed++;
            }
        }
        set.endFilling();
        call.reply().integer(options.countsChanged() ? changed : set.size() - before);
    }

    private static void increment(
            Call call, SortedSetValue set, ZaddOptions options, double amount) {
        double old = set.score(call.nextBytes());
        double score = Double.isNaN(old) ? amount : old + amount;
        if (Double.isNaN(score) && !options.onlyNew()) {
            throw CommandException.error("resulting score is not a number (NaN)");
        } else if (!options.allow(old, score)) {
            call.reply().nil();
            return;
        } else if (old != score) {
            set.addSought(score);
        }
        call.reply().score(score);
    }

    private static void remove(Call call) {
        SortedSetValue set = call.db().changing().sortedSet(call.nextKey());
        call.reply().integer(MemberArguments.removeRest(call, set));
    }

    private static void scores(Call call) {
        SortedSetValue set = reading(call);
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            MemberArguments.prefetch(call, set, 1);
            replyScore(call, set);
        }
    }

    private static void replyScore(Call call, SortedSetValue set) {
        double score = set.score(call.nextBytes());
        if (Double.isNaN(score)) {
            call.reply().nil();
        } else {
            call.reply().score(score);
        }
    }

    private static void rank(Call call, boolean reversed) {
        if (call.remaining() > 3) {
            throw CommandException.wrongArity(reversed ? "zrevrank" : "zrank");
        }
        Key key = call.nextKey();
        Bytes name = call.nextBytes();
        boolean withScore = call.accept("WITHSCORE");
        call.expectEnd();
        SortedSetValue set = call.db().reading().sortedSet(key);
        int rank = set.rank(name);
        Reply reply = call.reply();
        if (rank < 0 && withScore) {
            reply.nilArray();
        } else if (rank < 0) {
            reply.nil();
        } else {

            if (withScore) {
                reply.array(2);
            }
            reply.integer(reversed ? set.size() - 1 - rank : rank);
            if (withScore) {
                reply.score(set.score(name));
            }
        }
    }
}
