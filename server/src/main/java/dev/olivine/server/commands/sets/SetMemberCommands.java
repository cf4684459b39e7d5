package dev.olivine.server.commands.sets;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.UNORDERED;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;
import static dev.olivine.server.dispatch.api.KeyUse.REMOVE;

import dev.olivine.server.commands.collections.MemberArguments;
import dev.olivine.server.commands.collections.RandomMembers;
import dev.olivine.server.commands.collections.ScanCall;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.SetValue;

/** The commands on the members of one set, and SMOVE. */
public final class SetMemberCommands {
    private SetMemberCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "set",
                set(write("sadd key member..."))
                        .minArity(3)
                        .key(INSERT)
                        .grows()
                        .fast()
                        .summary("Adds members, and counts the new ones.")
                        .runs(SetMemberCommands::add),
                set(write("srem key member..."))
                        .minArity(3)
                        .key(REMOVE)
                        .fast()
                        .neverGrows()
                        .summary("Removes members, and counts them.")
                        .runs(SetMemberCommands::remove),
                set(write("smove source destination member"))
                        .arity(4)
                        .key(READ_AND_DELETE)
                        .key(INSERT)
                        .fast()
                        .summary("Moves a member from one set to another.")
                        .runs(SetMemberCommands::move),
                set(write("spop key [count]"))
                        .minArity(2)
                        .key(READ_AND_DELETE)
                        .fast()
                        .tips(NONDETERMINISTIC)
                        .neverGrows()
                        .summary("Removes and returns random members.")
                        .runs(SetPop::run),
                set(read("scard key"))
                        .arity(2)
                        .key(INSPECT)
                        .fast()
                        .summary("Returns a set's size.")
                        .runs(call -> call.reply().integer(reading(call).size())),
                set(read("sismember key member"))
                        .arity(3)
                        .key(INSPECT)
                        .fast()
                        .summary("Says whether a set has a member.")
                        .runs(call -> call.reply().flag(reading(call).contains(call.nextBytes()))),
                set(read("smismember key member..."))
                        .minArity(3)
                        .key(READ)
                        .fast()
                        .summary("Says of each of some members whether a set has it.")
                        .runs(SetMemberCommands::hasEach),
                set(read("smembers key"))
                        .arity(2)
                        .key(READ)
                        .tips(UNORDERED)
                        .summary("Returns a set's members.")
                        .runs(SetMemberCommands::members),
                set(read("srandmember key [count]"))
                        .minArity(2)
                        .key(READ)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns random members. With a negative count they may repeat.")
                        .differs(RandomMembers.LIMIT)
                        .runs(
                                call ->
                                        RandomMembers.reply(
                                                call,
                                                call.db().reading()::set,
                                                null,
                                                (_, _) -> {})),
                set(read("sscan key cursor [MATCH pattern] [COUNT count]"))
                        .minArity(3)
                        .key(READ)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns some members, and a cursor for more.")
                        .runs(
                                call ->
                                        ScanCall.members(
                                                call, ValueType.SET, call.db().reading()::set)));
    }

    static CommandBuilder set(CommandBuilder command) {
        return command.in(AclCategory.SET);
    }

    private static SetValue reading(Call call) {
        return call.db().reading().set(call.nextKey());
    }

    private static SetValue changing(Call call) {
        return call.db().changing().set(call.nextKey());
    }

    private static void add(Call call) {
        SetValue set = changing(call);
        call.requireRoom(set, call.remaining());
        int before = set.size();
        set.beginFilling();
        while (call.hasNext()) {
            MemberArguments.prefetch(call, set, 1);
            set.add(call.nextBytes());
        }
        set.endFilling();
        call.reply().integer(set.size() - before);
    }

    private static void remove(Call call) {
        call.reply().integer(MemberArguments.removeRest(call, changing(call)));
    }

    private static void move(Call call) {
        Key from = call.nextKey();
        Key to = call.nextKey();
        Bytes member = call.nextBytes();
        SetValue source = call.db().changing().set(from);
        if (source.isEmpty()) {
            call.reply().flag(false);
            return;
        }
        SetValue target = call.db().changing().set(to);
        boolean found = source.contains(member);
        if (found && !from.equals(to)) {
            call.requireRoom(target, 1);
            call.events().name("srem");
            source.remove(member);
            call.events().name("sadd");
            target.add(member);
        }
        call.reply().flag(found);
    }

    private static void hasEach(Call call) {
        SetValue set = reading(call);
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            MemberArguments.prefetch(call, set, 1);
            call.reply().flag(set.contains(call.nextBytes()));
        }
    }

    private static void members(Call call) {
        SetValue set = reading(call);
        call.reply().set(set.size());
        call.reply().names(set.cursor());
    }
}
