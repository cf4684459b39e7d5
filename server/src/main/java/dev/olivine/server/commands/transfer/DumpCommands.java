package dev.olivine.server.commands.transfer;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.persistence.rdb.FieldDeadlines;
import dev.olivine.persistence.rdb.KeyBuilder;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.compact.MemberPacker;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** DUMP and RESTORE. */
public final class DumpCommands {
    static final Bytes RESTORE = Bytes.of("RESTORE");
    static final Bytes REPLACE = Bytes.of("REPLACE");

    private static final Bytes ABSTTL = Bytes.of("ABSTTL");

    private DumpCommands() {}

    /** Declares the commands. {@code countCheck} runs for each payload that RESTORE validates. */
    public static CommandFamily family(Runnable countCheck) {
        return new CommandFamily(
                "generic",
                read("dump key")
                        .arity(2)
                        .key(READ)
                        .withValue()
                        .in(KEYSPACE)
                        .tips(CommandTip.NONDETERMINISTIC)
                        .summary("Returns a key's value in the form that RESTORE takes.")
                        .differs(
                                "Redis can restore it too, unless it is a hash whose fields have"
                                        + " TTLs. Valkey cannot restore a stream that uses XNACK or"
                                        + " idempotency. It is not compressed.")
                        .runsWithServer(DumpCommands::dump),
                write(
                                "restore key ttl serialized-value [REPLACE] [ABSTTL] [IDLETIME"
                                        + " seconds | FREQ frequency]")
                        .minArity(4)
                        .key(OVERWRITE)
                        .grows()
                        .in(KEYSPACE, DANGEROUS)
                        .summary("Makes a key from the result of a DUMP.")
                        .differs(
                                "Takes Redis's payloads too. `Bad data format` goes on with the"
                                        + " offset and the cause.")
                        .runsWithServer(call -> restore(call, countCheck)));
    }

    /**
     * Declares an alias of RESTORE, so that a log or stream that uses the alias can be replayed.
     */
    public static Command restoreAs(String name) {
        return write(name)
                .minArity(4)
                .key(OVERWRITE)
                .grows()
                .runsWithServer(call -> restore(call, () -> {}));
    }

    /** Serializes a value, and charges the command for the memory that takes. */
    static Bytes payload(ServerCall call, Entry entry, RdbDialect forFieldDeadlines) {
        return DumpPayload.of(
                entry,
                forFieldDeadlines,
                bytes -> {
                    requireFit(bytes);
                    call.memory().spend(bytes);
                });
    }

    private static void requireFit(long bytes) {
        if (bytes > Keyspace.MAX_ENTRY_BYTES) {
            throw CommandException.error("a serialized value cannot be larger than 2 GB");
        }
    }

    private static void dump(ServerCall call) {
        Entry entry = call.db().read(call.nextKey());
        call.reply().bulkOrNil(entry == null ? null : payload(call, entry, RdbDialect.VALKEY));
    }

    private static void restore(ServerCall call, Runnable countCheck) {
        Key key = call.nextKey();
        Bytes ttl = call.nextBytes();
        Bytes bytes = call.nextBytes();
        RestoreOptions options = RestoreOptions.parse(call);
        if (call.db().find(key) != null && !options.replace()) {
            throw new CommandException("BUSYKEY Target key name already exists.");
        }
        long deadline = options.deadline(ttl, call.now());
        DumpPayload payload = DumpPayload.open(bytes);
        if (payload == null) {
            throw CommandException.error("DUMP payload version or checksum are wrong");
        }
        countCheck.run();
        PayloadCheck check = PayloadCheck.of(payload, bytes.length(), call);
        if (deadline != NO_DEADLINE && call.hasPassed(deadline)) {
            call.effects().deleteAndLog(key);
        } else {
            Bytes string = check.string();
            Entry entry =
                    string != null
                            ? storeString(call, key, string, deadline)
                            : storeCollection(call, key, payload, check, deadline);
            if (entry != null) {
                options.applyAccessHistory(call.db().accessHistory(), entry);
                call.events().announce("restore", call.db(), key);
            }
        }
        call.reply().ok();
    }

    private static @Nullable Entry storeString(
            ServerCall call, Key key, Bytes value, long deadline) {
        requireFit((long) key.length() + value.length());
        call.memory().requireStorable(value.length());
        call.memory().require(value.length());
        call.memory().requireForLog(value.length());
        call.events().name(null);
        call.db().delete(key);
        call.effects().putAndLog(key, value, deadline);
        return call.db().find(key);
    }

    /**
     * Stores a collection. It is logged re-encoded, in a form that both Valkey and Redis can load.
     */
    private static @Nullable Entry storeCollection(
            ServerCall call, Key key, DumpPayload payload, PayloadCheck check, long deadline) {
        requireFit(check.encodedBytes());
        call.memory().require(check.heapBytes());
        call.memory().requireForLog(check.encodedBytes());
        call.events().name(null);
        call.effects().deleteAndLog(key);
        try {
            payload.readValue(
                    new KeyBuilder(
                            call.keyspace(), call.db().index(), key, deadline, new MemberPacker()),
                    _ -> {});
        } catch (IOException e) {
            throw new UncheckedIOException("a payload was good only when it was first read", e);
        }
        Entry entry = call.db().find(key);
        if (entry != null && call.effects().areWanted()) {
            // There is no entry if every field of a hash had expired.
            Bytes ends = Bytes.of(Integers.toBytes(Math.max(deadline, 0)));
            call.effects()
                    .logAs(
                            RESTORE,
                            key,
                            ends,
                            DumpPayload.of(entry, RdbDialect.COMMON, _ -> {}),
                            ABSTTL);
            FieldDeadlines.asCommands(key, entry, words -> logCopy(call, words));
        }
        return entry;
    }

    /** The names of fields are views of the hash, which may change before the unit is logged. */
    private static void logCopy(ServerCall call, Bytes[] words) {
        call.effects().logAs(Request.of(Arrays.stream(words).map(Bytes::toArray).toList()));
    }
}
