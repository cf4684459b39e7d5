package dev.olivine.server.commands.debug;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.commands.debug.DebugSubcommand.ShardUse;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * DEBUG POPULATE, which makes numbered strings.
 *
 * <p>Unlike in the peers, they are logged and reach replicas, each as a SET. Millions of those
 * would not fit one unit of work, so it takes a unit for each batch, and waits for room in memory
 * and in the log between them as any writer does.
 */
public final class KeyPopulator {
    private static final int BATCH_BYTES = 64 * 1024;

    /** About what the numbers in a key and its value, and the SET around them, take. */
    private static final int BYTES_PER_KEY = 64;

    /**
     * What one request asks for.
     *
     * @param valueBytes the length to which each value is cut or padded, or 0 for neither
     */
    private record Population(int database, long keys, String prefix, int valueBytes) {
        long bytesPerKey() {
            return (long) BYTES_PER_KEY + prefix.length() + valueBytes;
        }

        Bytes value(long number) {
            byte[] text = ("value:" + number).getBytes(ISO_8859_1);
            return Bytes.of(valueBytes == 0 ? text : Arrays.copyOf(text, valueBytes));
        }
    }

    private final Engine engine;
    private final LongSupplier maxStringBytes;
    private final BooleanSupplier isStopping;

    public KeyPopulator(Engine engine, LongSupplier maxStringBytes, BooleanSupplier isStopping) {
        this.engine = engine;
        this.maxStringBytes = maxStringBytes;
        this.isStopping = isStopping;
    }

    public List<DebugSubcommand> subcommands() {
        return List.of(
                new DebugSubcommand(
                        "POPULATE count [prefix [size]]",
                        1,
                        3,
                        ShardUse.UNLOCKED,
                        "Sets prefix:0 to value:0, and so on, but for the keys that exist.",
                        this::populate));
    }

    private void populate(ServerCall call) {
        Population wanted = parse(call);
        EffectLog log = engine.log();
        UnitOfWork work = new UnitOfWork(engine);
        MemoryReclaimer reclaimer = new MemoryReclaimer(engine, work);
        long batchKeys = Math.max(BATCH_BYTES / wanted.bytesPerKey(), 1);
        for (long next = 0; next < wanted.keys(); next += batchKeys) {
            engine.limit().awaitSnapshot(batchKeys * wanted.bytesPerKey());
            if (!reclaimer.makeRoom(batchKeys * wanted.bytesPerKey())) {
                throw call.memory().outOfMemory();
            }
            log.awaitRoom();
            long position = store(work, wanted, next, Math.min(next + batchKeys, wanted.keys()));
            log.await(position);
            if (!log.isKept(position)) {
                throw new CommandException("MISCONF the log failed while keys were being made");
            }
        }
        call.reply().ok();
    }

    private Population parse(ServerCall call) {
        if (call.route().isClustered()) {
            throw CommandException.error("DEBUG POPULATE is not allowed in cluster mode");
        }
        long keys = nextCount(call);
        String prefix = call.hasNext() ? call.nextText() : "key";
        long valueBytes = call.hasNext() ? nextCount(call) : 0;
        if (valueBytes > Math.min(maxStringBytes.getAsLong(), Keyspace.MAX_ENTRY_BYTES / 2)) {
            throw CommandException.error(
                    "string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        call.memory().requireStorable((int) valueBytes);
        return new Population(call.session().database(), keys, prefix, (int) valueBytes);
    }

    private static long nextCount(ServerCall call) {
        String error = "value is out of range, must be positive";
        long count = call.nextLong(error);
        if (count < 0) {
            throw CommandException.error(error);
        }
        return count;
    }

    /** Stores the keys from one number up to another as one unit, and returns its log position. */
    private long store(UnitOfWork work, Population wanted, long from, long to) {
        String refusal = work.begin(Keyspace.ALL_SHARDS);
        long position;
        try {
            requireWritable(work, refusal);
            Database db = work.keyspace().database(wanted.database());
            for (long number = from; number < to; number++) {
                Key key = db.hashed(Bytes.of(wanted.prefix() + ":" + number));
                if (!db.contains(key)) {
                    Bytes value = wanted.value(number);
                    db.put(key, value, Entry.NO_DEADLINE);
                    work.logSet(wanted.database(), key, value);
                }
            }
        } finally {
            position = work.end();
        }
        return position;
    }

    private void requireWritable(UnitOfWork work, @Nullable String refusal) {
        if (engine.role().isLoading()) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        } else if (work.roleState().isReplica()) {
            throw new CommandException("READONLY You can't write against a read only replica.");
        } else if (refusal != null) {
            throw new CommandException(refusal, CommandException.ErrorKind.LOG_REFUSAL);
        } else if (work.isPaused()) {
            throw CommandException.error("DEBUG POPULATE is not allowed while writes are paused");
        } else if (isStopping.getAsBoolean()) {
            throw CommandException.error("the server is shutting down");
        }
    }
}
