package dev.olivine.server.commands.debug;

import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.server.commands.debug.DebugSubcommand.ShardUse;
import dev.olivine.server.commands.keys.ObjectCommands;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.keyspace.AccessHistory;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.Consumer;

/**
 * The subcommands of DEBUG that describe keys. As in the peers, they see keys that are due and not
 * yet removed, and count as neither a use, a hit nor a miss.
 */
public final class KeyInspection {
    private final Engine engine;

    public KeyInspection(Engine engine) {
        this.engine = engine;
    }

    public List<DebugSubcommand> subcommands() {
        return List.of(
                subcommand("DIGEST", 0, 0, "Returns a digest of all the data.", this::digest),
                subcommand(
                        "DIGEST-VALUE [key...]",
                        0,
                        Integer.MAX_VALUE,
                        "Returns a digest of each key's value.",
                        this::digestValues),
                subcommand(
                        "OBJECT key [FAST]",
                        1,
                        2,
                        "Describes a key. FAST leaves out its size in a dump.",
                        KeyInspection::describe));
    }

    private DebugSubcommand subcommand(
            String usage, int least, int most, String summary, Consumer<ServerCall> body) {
        return new DebugSubcommand(
                usage,
                least,
                most,
                ShardUse.LOCKED,
                summary,
                call -> {
                    if (engine.role().isLoading()) {
                        throw new CommandException(ReplicationRole.LOADING_ERROR);
                    }
                    call.keyspace().showingDueKeys(() -> body.accept(call));
                });
    }

    private void digest(ServerCall call) {
        DataDigest digests = newDigest(call);
        byte[] digest = DataDigest.empty();
        if (call.route().isClustered()) {
            digests.addDatabase(digest, 0, call.databases());
        } else {
            for (int index = 0; index < engine.keyspace().databases(); index++) {
                digests.addDatabase(digest, index, List.of(call.db(index)));
            }
        }
        call.reply().status(DataDigest.hex(digest));
    }

    private void digestValues(ServerCall call) {
        DataDigest digests = newDigest(call);
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            Entry entry = nextEntry(call);
            byte[] digest = DataDigest.empty();
            if (entry != null) {
                digests.mixValue(digest, entry);
            }
            call.reply().status(DataDigest.hex(digest));
        }
    }

    private DataDigest newDigest(ServerCall call) {
        return new DataDigest(this::chunks, call.memory()::require);
    }

    /**
     * A value on disk is read here, because the call would keep each that it reads until its end.
     */
    private List<Bytes> chunks(Entry string) {
        ValueLocation location = string.coldLocation();
        return location == null ? string.chunks() : List.of(engine.values().read(location));
    }

    private static void describe(ServerCall call) {
        Entry entry = nextEntry(call);
        boolean isFast = call.accept("FAST");
        call.expectEnd();
        if (entry == null) {
            throw CommandException.error("no such key");
        }
        // Clients expect an address here. The collector moves objects, so there is none to give.
        StringBuilder text = new StringBuilder("Value at:0x0 refcount:1");
        text.append(" encoding:").append(ObjectCommands.encoding(entry));
        if (!isFast) {
            text.append(" serializedlength:").append(DumpPayload.valueBytes(entry));
        }
        AccessHistory history = call.db().accessHistory();
        if (history.tracksFrequency()) {
            text.append(" lfu_freq:").append(history.frequency(entry));
        } else {
            long idleSeconds = history.idleSeconds(entry);
            text.append(" lru:").append(ObjectCommands.lruClock(call.now() / 1000 - idleSeconds));
            text.append(" lru_seconds_idle:").append(idleSeconds);
        }
        call.reply().status(text.toString());
    }

    private static @Nullable Entry nextEntry(ServerCall call) {
        Key key = call.key(call.nextBytes());
        for (Database db : call.databases()) {
            if (db.contains(key)) {
                return db.stored(key);
            }
        }
        return null;
    }
}
