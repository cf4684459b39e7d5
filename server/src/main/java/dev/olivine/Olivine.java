package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.dispatch.api.TypeExtension;
import dev.olivine.server.dispatch.extension.ServiceExtension;
import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ModuleTypes;

import org.jspecify.annotations.Nullable;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * A key-value store in this JVM, on the same engine and files as the daemon.
 *
 * {@snippet :
 * try (Olivine db = Olivine.open(Path.of("data"))) {
 *     db.put("greeting", "hello");
 *     String greeting = db.get("greeting");
 * }
 * }
 *
 * <p>It is thread-safe, and shares nothing with other instances. Each call is atomic. With a
 * directory, a write is in the log when its call returns, so it survives the death of the process;
 * {@link #sync} or a {@link Batch} makes it survive a power cut. An interrupt does not cut a call
 * short, and the caller keeps its interrupt flag.
 *
 * <p>Any method may throw {@link OlivineException}, as when {@code maxmemory} is reached or the
 * disk fails, and throws {@link IllegalStateException} once the store is closed.
 */
public final class Olivine implements Store, AutoCloseable {
    private static final long WATCHER_BYTES = 16L << 20;

    private final EmbeddedServer embedded;
    private final LocalClients clients;
    private final InstantSource clock;

    private Olivine(EmbeddedServer embedded, InstantSource clock) {
        this.embedded = embedded;
        this.clients = embedded.server().localClients();
        this.clock = clock;
    }

    /**
     * Opens a durable store with no socket.
     *
     * @param directory created if it is missing
     * @throws OlivineException if the directory is in use, damaged or cannot be written
     */
    public static Olivine open(Path directory) {
        return builder().directory(directory).start();
    }

    /** Returns a builder. By default the store has no directory and no socket. */
    public static Builder builder() {
        return new Builder();
    }

    @Override
    public void put(byte[] key, byte[] value) {
        execute("SET", key, value);
    }

    @Override
    public void put(byte[] key, byte[] value, Duration ttl) {
        execute("SET", key, value, "PX", Durations.positiveMillis(ttl));
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return (byte[]) execute("GET", key);
    }

    /** Deletes a key. Returns false if it was absent. */
    public boolean delete(byte[] key) {
        return integer("DEL", key) == 1;
    }

    /** As {@link #delete(byte[])}. */
    public boolean delete(String key) {
        return delete(key.getBytes(UTF_8));
    }

    @Override
    public boolean exists(byte[] key) {
        return integer("EXISTS", key) == 1;
    }

    @Override
    public boolean expire(byte[] key, Duration ttl) {
        return integer("PEXPIRE", key, Durations.millis(ttl)) == 1;
    }

    @Override
    public @Nullable Duration ttl(byte[] key) {
        return Durations.ttl(integer("PTTL", key));
    }

    @Override
    public boolean persist(byte[] key) {
        return integer("PERSIST", key) == 1;
    }

    /** Begins a batch. Close it, or it keeps watching the keys that it read. */
    public Batch batch() {
        return new Batch(embedded, session(), clock, false);
    }

    /**
     * Begins a batch that refuses writes. Its commit succeeds only if none of the keys that it read
     * has changed.
     */
    public Batch readOnlyBatch() {
        return new Batch(embedded, session(), clock, true);
    }

    /**
     * Begins a query for a {@link Cursor}. Opening the store's first cursor builds an ordered index
     * of the keys.
     */
    public Query query() {
        return new Query(clients);
    }

    /**
     * Watches the keys that start with a prefix, with a buffer of 16 MB. An empty prefix matches
     * every key.
     */
    public Watcher watch(byte[] prefix) {
        return watch(prefix, WATCHER_BYTES);
    }

    /** As {@link #watch(byte[])}. */
    public Watcher watch(String prefix) {
        return watch(prefix.getBytes(UTF_8));
    }

    /**
     * Watches the keys that start with a prefix.
     *
     * @param capacityBytes the size of the buffer for events that have not been taken. An event
     *     uses 160 bytes plus its key and value.
     */
    public Watcher watch(byte[] prefix, long capacityBytes) {
        if (capacityBytes <= 0) {
            throw new IllegalArgumentException(
                    "A capacity must be above 0, but is " + capacityBytes);
        }
        KeyRange range = KeyRange.startingWith(Bytes.of(prefix.clone()));
        return new Watcher(clients.call(() -> clients.feed().subscribe(0, range, capacityBytes)));
    }

    /**
     * Runs one command in database 0, as {@link Session#execute} does.
     *
     * @throws IllegalArgumentException for a command such as MULTI, WATCH or SELECT, whose effect
     *     would end with this call. Those need a {@link #session}.
     */
    public @Nullable Object execute(String command, Object... arguments) {
        return Session.run(clients::executeOnce, command, arguments, false);
    }

    /** As {@link #execute}, but every string in the reply is a {@code String}, read as UTF-8. */
    public @Nullable Object executeText(String command, Object... arguments) {
        return Session.run(clients::executeOnce, command, arguments, true);
    }

    /** Opens a session, for commands that depend on earlier ones. */
    public Session session() {
        return new Session(clients.open());
    }

    /**
     * Frees expired keys now, rather than leave them to the background. No read shows them either
     * way.
     *
     * @param budget how long to go on; the next call resumes where this one stopped
     * @return how many keys this call removed, from all databases
     */
    public long deleteExpiredKeys(Duration budget) {
        if (budget.isNegative()) {
            throw new IllegalArgumentException("A budget must not be negative, but is " + budget);
        }
        return integer("PURGEEXPIRED", Durations.millis(budget));
    }

    /**
     * Rewrites the log without its overwritten, deleted and expired values, and returns when that
     * is done. Reads and writes go on meanwhile. A {@link #close} cancels it.
     *
     * @throws OlivineException if the store has no log, or the rewrite fails
     */
    public void merge() {
        requireLog("merge", clients.call(embedded::rewriteLog));
    }

    /**
     * Returns once every write that came before this call would survive a power cut.
     *
     * @throws OlivineException if the store has no log, or the disk fails
     */
    public void sync() {
        requireLog("sync", clients.call(() -> embedded.syncLog("Cannot sync")));
    }

    /** Returns the store's size. */
    public Stats stats() {
        return Stats.parse(
                String.valueOf(executeText("INFO", "memory", "persistence", "keyspace")));
    }

    /**
     * Returns the port that the store listens on.
     *
     * @throws IllegalStateException if it was given none
     */
    public int port() {
        int port = embedded.server().port();
        if (port == 0) {
            throw new IllegalStateException(
                    "This Olivine has no socket for plain TCP. Give its builder a port, or 0 for a"
                            + " free one unless it has a tls-port or unixsocket");
        }
        return port;
    }

    /**
     * Waits for calls in flight, syncs, and leaves no thread, port or file lock. A client's
     * SHUTDOWN does the same. A second call does nothing.
     *
     * @throws OlivineException if the data could not be synced; the store is closed all the same
     */
    @Override
    public void close() {
        embedded.close();
    }

    private long integer(String command, Object... arguments) {
        return (Long) Objects.requireNonNull(execute(command, arguments));
    }

    private static void requireLog(String action, boolean hasLog) {
        if (!hasLog) {
            throw new OlivineException(
                    "Cannot "
                            + action
                            + ": this store has no log. It needs a directory, and appendonly yes");
        }
    }

    /**
     * Configures and starts a store. A builder is not thread-safe, and may start several stores.
     */
    public static final class Builder {
        private final Map<String, String> settings = new LinkedHashMap<>();
        private final List<ServiceExtension> services = new ArrayList<>();
        private final List<ModuleType<?>> extensions = new ArrayList<>();
        private InstantSource clock = InstantSource.system();

        private Builder() {}

        /** Keeps the data in a directory, which is created if it is missing. */
        @SuppressWarnings("ReferenceEquality") // There is one default file system.
        public Builder directory(Path directory) {
            if (directory.getFileSystem() != FileSystems.getDefault()) {
                throw new IllegalArgumentException(
                        directory.toUri() + " is not on the default file system");
            }
            return set("dir", directory.toAbsolutePath().toString());
        }

        /**
         * Also serves Redis clients, on the loopback interface unless {@code bind} is set.
         *
         * @param port 0 for a free one, which {@link Olivine#port} then reports
         */
        public Builder port(int port) {
            return set("port", Integer.toString(port));
        }

        /** Sets the clock for TTLs and schedules. It must be thread-safe, and must not throw. */
        public Builder clock(InstantSource clock) {
            this.clock = Objects.requireNonNull(clock);
            return this;
        }

        /**
         * Adds a type of value and its commands. An embedded store has only the extensions that are
         * named here, and refuses a directory that holds values of any other.
         */
        public Builder extension(TypeExtension<?> extension) {
            extensions.add(Objects.requireNonNull(extension));
            return this;
        }

        /** Adds an extension that runs beside the keys, such as search. */
        public Builder extension(ServiceExtension extension) {
            extensions.addAll(extension.types());
            services.add(extension);
            return this;
        }

        /**
         * Gives any of the daemon's settings, such as {@code set("maxmemory", "100mb")}, in place
         * of an earlier value. {@code logfile}, {@code loglevel} and {@code pidfile} are refused.
         */
        public Builder set(String name, String value) {
            settings.put(name.toLowerCase(Locale.ROOT), Objects.requireNonNull(value));
            return this;
        }

        /**
         * Loads the directory, and returns a store that is ready.
         *
         * @throws IllegalArgumentException if a setting is unknown or cannot be honoured
         * @throws OlivineException if the directory or the port cannot be used
         */
        public Olivine start() {
            return start(new SystemDisk());
        }

        Olivine start(Disk disk) {
            return new Olivine(
                    new EmbeddedServer(
                            new ServerOpener(
                                    settings, clock, disk, new ModuleTypes(extensions), services)),
                    clock);
        }
    }
}
