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

import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.commands.collections.RandomMembers;
import dev.olivine.server.commands.collections.ScanCall;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.SetValue;

import java.util.ArrayList;
import java.util.List;

/** The commands on the members of one set, and SMOVE. */
public final class SetMemberCommands {
    private static final Bytes SREM = Bytes.of("SREM");
    private static final Bytes DEL = Bytes.of("DEL");

    /** SPOP is logged as SREMs of this size, because replay limits the arguments of a command. */
    private static final int MEMBERS_PER_RECORD = 1024;

    /**
     * A pop that logs no more than this reserves no log memory, so it works when memory is full.
     */
    private static final int MAX_UNRESERVED_LOG_BYTES = 64 * 1024;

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
                        .runs(call -> call.reply().integer(call.countRest(changing(call)::add))),
                set(write("srem key member..."))
                        .minArity(3)
                        .key(REMOVE)
                        .fast()
                        .neverGrows()
                        .summary("Removes members, and counts them.")
                        .runs(call -> call.reply().integer(call.countRest(changing(call)::remove))),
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
                        .runs(SetMemberCommands::pop),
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
                        .runs(
                                call ->
                                        call.reply()
                                                .flag(reading(call).get(call.nextBytes()) != null)),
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
        boolean found = source.get(member) != null;
        if (found && !from.equals(to)) {
            call.events().name("srem");
            source.remove(member);
            call.events().name("sadd");
            target.add(member);
        }
        call.reply().flag(found);
    }

    private static void pop(Call call) {
        Key key = call.nextKey();
        if (call.remaining() > 1) {
            throw CommandException.syntax();
        }
        boolean counted = call.hasNext();
        long count = counted ? CountArguments.nextNotNegative(call) : 1;
        SetValue set = call.db().changing().set(key);
        List<Bytes> popped;
        if (counted && count >= set.size() && !set.isEmpty()) {
            call.reply().set(set.size());
            set.forEach(member -> call.reply().bulk(member.name()));
            call.memory().requireReplyFits();
            set.clear();
            call.effects().logAs(DEL, key);
            return;
        } else if (counted) {
            popped = RandomMembers.distinct(call, set, count).stream().map(Member::name).toList();
            call.reply().set(popped.size());
        } else {
            Member member = set.random();
            if (member == null) {
                call.reply().nil();
                return;
            }
            popped = List.of(member.name());
        }
        popped.forEach(call.reply()::bulk);
        call.memory().requireReplyFits();
        removeAndLog(call, key, set, popped);
    }

    private static void removeAndLog(Call call, Key key, SetValue set, List<Bytes> members) {

        long bytes = (long) key.length() * (members.size() / MEMBERS_PER_RECORD);
        for (Bytes member : members) {
            bytes += member.length();
        }
        if (bytes > MAX_UNRESERVED_LOG_BYTES) {
            call.memory().requireForLog(bytes);
        }
        members.forEach(set::remove);
        for (int from = 0; from < members.size(); from += MEMBERS_PER_RECORD) {
            List<Bytes> words = new ArrayList<>(List.of(SREM, key));
            words.addAll(
                    members.subList(from, Math.min(from + MEMBERS_PER_RECORD, members.size())));
            call.effects().logAs(words.toArray(Bytes[]::new));
        }
    }

    private static void hasEach(Call call) {
        SetValue set = reading(call);
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            call.reply().flag(set.get(call.nextBytes()) != null);
        }
    }

    private static void members(Call call) {
        SetValue set = reading(call);
        call.reply().set(set.size());
        set.forEach(member -> call.reply().bulk(member.name()));
    }
}
