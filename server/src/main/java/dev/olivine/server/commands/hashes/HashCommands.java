package dev.olivine.server.commands.hashes;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.UNORDERED;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;
import static dev.olivine.server.dispatch.api.KeyUse.REMOVE;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.protocol.Decimals;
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
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.MemberCursor;

import java.util.List;

/** The commands on a hash's fields and values. */
public final class HashCommands {
    private static final Bytes ZERO = Bytes.of("0");

    private HashCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "hash",
                setter("hset key <field value>...")
                        .minArity(4)
                        .key(UPDATE)
                        .summary("Sets fields, and counts the new ones.")
                        .runs(call -> call.reply().integer(setAll(call, "hset"))),
                setter("hmset key <field value>...")
                        .minArity(4)
                        .key(UPDATE)
                        .notifies("hset")
                        .summary("Sets fields, as HSET does.")
                        .runs(
                                call -> {
                                    setAll(call, "hmset");
                                    call.reply().ok();
                                }),
                setter("hsetnx key field value")
                        .arity(4)
                        .key(INSERT)
                        .notifies("hset")
                        .summary("Sets a field if it is absent.")
                        .runs(HashCommands::setIfAbsent),
                setter("hincrby key field increment")
                        .arity(4)
                        .key(READ_AND_UPDATE)
                        .summary("Adds to an integer in a field.")
                        .runs(HashCommands::add),
                setter("hincrbyfloat key field amount")
                        .arity(4)
                        .key(READ_AND_UPDATE)
                        .summary("Adds to a decimal number in a field.")
                        .differs("Adds in decimal, as INCRBYFLOAT does.")
                        .runs(HashCommands::addDecimal),
                hash(write("hdel key field..."))
                        .minArity(3)
                        .key(REMOVE)
                        .fast()
                        .neverGrows()
                        .summary("Removes fields, and counts them.")
                        .runs(HashCommands::remove),
                hash(read("hget key field"))
                        .arity(3)
                        .key(READ)
                        .fast()
                        .summary("Returns a field's value.")
                        .runs(call -> replyValue(call, reading(call))),
                hash(read("hmget key field..."))
                        .minArity(3)
                        .key(READ)
                        .fast()
                        .summary("Returns the values of some fields.")
                        .runs(call -> replyValues(call, reading(call))),
                hash(read("hexists key field"))
                        .arity(3)
                        .key(INSPECT)
                        .fast()
                        .summary("Says whether a hash has a field.")
                        .runs(call -> call.reply().flag(reading(call).contains(call.nextBytes()))),
                hash(read("hstrlen key field"))
                        .arity(3)
                        .key(INSPECT)
                        .fast()
                        .summary("Returns the length of a field's value.")
                        .runs(HashCommands::length),
                hash(read("hlen key"))
                        .arity(2)
                        .key(INSPECT)
                        .fast()
                        .summary("Returns the number of fields.")
                        .runs(call -> call.reply().integer(reading(call).size())),
                wholeHashReader("hkeys")
                        .summary("Returns every field.")
                        .runs(call -> replyAll(call, true, false)),
                wholeHashReader("hvals")
                        .summary("Returns every value.")
                        .runs(call -> replyAll(call, false, true)),
                wholeHashReader("hgetall")
                        .summary("Returns every field with its value.")
                        .runs(call -> replyAll(call, true, true)),
                hash(read("hrandfield key [count [WITHVALUES]]"))
                        .minArity(2)
                        .key(READ)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns random fields. With a negative count they may repeat.")
                        .differs(RandomMembers.LIMIT)
                        .runs(
                                call ->
                                        RandomMembers.reply(
                                                call,
                                                call.db().reading()::hash,
                                                "WITHVALUES",
                                                (reply, field) -> reply.bulk(field.value()))),
                hash(read("hscan key cursor [MATCH pattern] [COUNT count] [NOVALUES]"))
                        .minArity(3)
                        .key(READ)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns some fields with their values, and a cursor for more.")
                        .runs(
                                call ->
                                        ScanCall.members(
                                                call, ValueType.HASH, call.db().reading()::hash)));
    }

    static CommandBuilder hash(CommandBuilder command) {
        return command.in(AclCategory.HASH);
    }

    private static CommandBuilder setter(String usage) {
        return hash(write(usage)).grows().fast();
    }

    private static CommandBuilder wholeHashReader(String name) {
        return hash(read(name + " key")).arity(2).key(READ).tips(UNORDERED);
    }

    private static HashValue reading(Call call) {
        return call.db().reading().hash(call.nextKey());
    }

    private static int setAll(Call call, String name) {
        if (call.remaining() % 2 == 0) {
            throw CommandException.wrongArity(name);
        }
        HashValue hash = call.db().changing().hash(call.nextKey());
        call.requireRoom(hash, call.remaining() / 2);
        int added = 0;
        hash.beginFilling();
        while (call.hasNext()) {
            MemberArguments.prefetch(call, hash, 2);
            added += hash.put(call.nextBytes(), call.nextBytes(), Entry.NO_DEADLINE) ? 1 : 0;
        }
        hash.endFilling();
        return added;
    }

    private static void setIfAbsent(Call call) {
        HashValue hash = call.db().changing().hash(call.nextKey());
        Bytes field = call.nextBytes();
        call.requireRoom(hash, 1);
        call.reply()
                .flag(
                        !hash.contains(field)
                                && hash.put(field, call.nextBytes(), Entry.NO_DEADLINE));
    }

    private static void add(Call call) {
        Key key = call.nextKey();
        Bytes field = call.nextBytes();
        long amount = call.nextLong();
        HashValue hash = call.db().changing().hash(key);
        Element old = hash.value(field);
        if (old != null && !old.isInteger()) {
            throw CommandException.error("hash value is not an integer");
        }
        long sum;
        try {
            sum = Math.addExact(old == null ? 0 : old.integer(), amount);
        } catch (ArithmeticException e) {
            throw CommandException.error("increment or decrement would overflow");
        }
        long deadline =
                old != null && hash.hasDeadlines() ? hash.deadline(field) : Entry.NO_DEADLINE;
        call.requireRoom(hash, old == null ? 1 : 0);
        hash.putSought(sum, deadline);
        if (deadline != Entry.NO_DEADLINE) {
            new FieldEffectLog(call, key)
                    .setKeepingDeadlines(List.of(field, Element.of(sum).bytes()));
        }
        call.reply().integer(sum);
    }

    private static void addDecimal(Call call) {
        Key key = call.nextKey();
        Bytes field = call.nextBytes();
        Bytes amount = call.nextBytes();
        // Valkey validates the increment before it looks up the key.
        sum(ZERO, amount, "value is not a valid float", "value is NaN or Infinity");
        HashValue hash = call.db().changing().hash(key);
        Member old = hash.get(field);
        Bytes sum =
                sum(
                        old == null ? ZERO : old.value(),
                        amount,
                        "hash value is not a float",
                        "increment would produce NaN or Infinity");
        hash.requireRoom(old == null ? 1 : 0, (long) field.length() + sum.length());
        call.memory().require(sum.length());
        call.memory().requireForLog(sum.length());
        long deadline = old == null ? Entry.NO_DEADLINE : old.deadline();
        hash.put(field, sum, deadline);
        FieldEffectLog log = new FieldEffectLog(call, key);
        log.set(List.of(field, sum));
        if (deadline != Entry.NO_DEADLINE) {
            log.expireAt(deadline, List.of(field));
        }
        call.reply().bulk(sum);
    }

    private static Bytes sum(Bytes a, Bytes b, String ifMalformed, String ifInfinite) {
        try {
            return Bytes.of(
                    Decimals.add(
                            a.array(), a.offset(), a.length(), b.array(), b.offset(), b.length()));
        } catch (NumberFormatException e) {
            throw CommandException.error(ifMalformed);
        } catch (ArithmeticException e) {
            throw CommandException.error(ifInfinite);
        }
    }

    private static void remove(Call call) {
        HashValue hash = call.db().changing().hash(call.nextKey());
        call.reply().integer(MemberArguments.removeRest(call, hash));
    }

    /** Replies with the value of each field that the remaining arguments name. */
    static void replyValues(Call call, HashValue hash) {
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            MemberArguments.prefetch(call, hash, 1);
            replyValue(call, hash);
        }
    }

    private static void replyValue(Call call, HashValue hash) {
        call.reply().elementOrNil(hash.value(call.nextBytes()));
    }

    private static void length(Call call) {
        Member field = reading(call).get(call.nextBytes());
        call.reply().integer(field == null ? 0 : field.value().length());
    }

    private static void replyAll(Call call, boolean names, boolean values) {
        HashValue hash = reading(call);
        Reply reply = call.reply();
        if (names && values) {
            reply.map(hash.liveSize());
        } else {
            reply.array(hash.liveSize());
        }
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            if (names) {
                reply.bulk(field.name());
            }
            if (values) {
                reply.bulk(field.value());
            }
        }
    }
}
