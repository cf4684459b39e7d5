package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.BindAddress;
import dev.olivine.server.config.value.EventClasses;
import dev.olivine.server.config.value.EvictionPolicy;
import dev.olivine.server.config.value.MemoryShare;
import dev.olivine.server.config.value.OutputLimit;
import dev.olivine.server.config.value.OutputLimits;
import dev.olivine.server.config.value.SettingType;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Declares every setting that has an effect. One declaration drives parsing, CONFIG, --help and the
 * manual.
 *
 * <p>To add a setting, add a {@link #declare} call here or in one of the groups, such as {@link
 * TlsSettings}. The order of the calls is the order of the manual. Read the value with {@link
 * Settings#get}, and implement {@link SettingsListener} if a change must be acted on at once.
 */
public final class SettingCatalog {
    // Filled only while the class initializes, so that no declaration can be left off the list.
    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final Map<String, Setting<?>> BY_NAME = new HashMap<>();

    public static final Setting<Integer> PORT =
            declare(
                    "port",
                    SettingType.integer(0, 65535),
                    6379,
                    IMMUTABLE,
                    "The plain TCP port. 0 is none beside `tls-port` or `unixsocket`, and otherwise"
                            + " picks a free one.");
    public static final Setting<List<BindAddress>> BIND =
            declare(
                    "bind",
                    SettingType.addresses(),
                    List.of(new BindAddress("127.0.0.1", false), new BindAddress("::1", true)),
                    IMMUTABLE,
                    "Where to listen. `*` is every IPv4 address and `::*` every IPv6 one. An "
                            + "address after `-` is skipped if the machine lacks it.");
    public static final Setting<String> BIND_SOURCE_ADDR =
            declare(
                    "bind-source-addr",
                    SettingType.hostOrEmpty(),
                    "",
                    CHANGEABLE,
                    "The address to connect from, to a primary or for MIGRATE. Empty leaves it to"
                            + " the system.");
    public static final Setting<String> AVAILABILITY_ZONE =
            declare(
                    "availability-zone",
                    SettingType.label(),
                    "",
                    CHANGEABLE,
                    "The zone that INFO and HELLO give, for clients that prefer a replica in their"
                            + " own.");
    public static final Setting<String> UNIXSOCKET =
            declare(
                    "unixsocket",
                    SettingType.pathOrEmpty(),
                    "",
                    IMMUTABLE,
                    "A [Unix socket](../operate/security.md#unix-sockets) to listen on. Empty is"
                            + " none.");
    public static final Setting<Integer> UNIXSOCKETPERM =
            declare(
                    "unixsocketperm",
                    SettingType.permissions(),
                    0,
                    IMMUTABLE,
                    "That socket's permissions. 0 leaves them to the umask.");
    public static final Setting<String> UNIXSOCKETGROUP =
            declare(
                    "unixsocketgroup",
                    SettingType.text(),
                    "",
                    IMMUTABLE,
                    "That socket's group. Empty is the process's own.");
    public static final Setting<Boolean> PROTECTED_MODE =
            declare(
                    "protected-mode",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Serves only loopback clients while there is no password.");
    public static final Setting<CommandAccess> ENABLE_DEBUG_COMMAND =
            declare(
                    "enable-debug-command",
                    SettingType.choice(List.of(CommandAccess.values())),
                    CommandAccess.NO,
                    IMMUTABLE,
                    "Who may use DEBUG. `local` is clients on loopback or a Unix socket.");
    public static final Setting<Integer> TCP_BACKLOG =
            declare(
                    "tcp-backlog",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    511,
                    IMMUTABLE,
                    "How many connections may wait to be accepted.");
    public static final Setting<Integer> TCP_KEEPALIVE =
            declare(
                    "tcp-keepalive",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    300,
                    CHANGEABLE,
                    "Seconds of silence before TCP probes a client. 0 sends no probes.");
    public static final Setting<Integer> TIMEOUT =
            declare(
                    "timeout",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    0,
                    CHANGEABLE,
                    "Seconds after which an idle client is closed. 0 is never.");
    public static final Setting<Integer> MAXCLIENTS =
            declare(
                    "maxclients",
                    SettingType.integer(1, 0xFFFF_FFFFL),
                    10_000,
                    CHANGEABLE,
                    "How many clients may be connected at once.");
    public static final Setting<String> REQUIREPASS =
            declare(
                    "requirepass",
                    SettingType.password(),
                    "",
                    CHANGEABLE,
                    "The password of the user `default`. Empty is none.");
    public static final AclSettings ACL = new AclSettings();
    public static final TlsSettings TLS = new TlsSettings();
    public static final ReplicaSettings REPLICA = new ReplicaSettings();
    public static final PrimarySettings PRIMARY = new PrimarySettings();
    public static final ClusterSettings CLUSTER = new ClusterSettings();
    public static final Setting<Integer> DATABASES =
            declare(
                    "databases",
                    SettingType.integer(1, 4096),
                    16,
                    IMMUTABLE,
                    "How many numbered databases there are.");
    public static final PersistenceSettings PERSISTENCE = new PersistenceSettings();
    public static final Setting<Long> MAXMEMORY =
            declare(
                    "maxmemory",
                    SettingType.size(0),
                    0L,
                    CHANGEABLE,
                    "Writes are refused once the data takes this much, unless eviction or"
                        + " `values-on-disk` can make room. With 0, the limit follows from the JVM"
                        + " heap.");
    public static final Setting<EvictionPolicy> MAXMEMORY_POLICY =
            declare(
                    "maxmemory-policy",
                    SettingType.choice(List.of(EvictionPolicy.values())),
                    EvictionPolicy.NOEVICTION,
                    CHANGEABLE,
                    "Which keys are evicted at the limit: the least recently or frequently used,"
                        + " the least recently modified, any, or the nearest to expiry. `volatile`"
                        + " takes only keys with a TTL.");
    public static final Setting<Integer> MAXMEMORY_SAMPLES =
            declare(
                    "maxmemory-samples",
                    SettingType.integer(1, 64),
                    5,
                    CHANGEABLE,
                    "How many keys are looked at for each that is evicted.");
    public static final Setting<Integer> LFU_LOG_FACTOR =
            declare(
                    "lfu-log-factor",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    10,
                    CHANGEABLE,
                    "The higher it is, the more uses it takes to raise a key's frequency.");
    public static final Setting<Integer> LFU_DECAY_TIME =
            declare(
                    "lfu-decay-time",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    1,
                    CHANGEABLE,
                    "Minutes without use for a key's frequency to fall by one. 0 is never.");

    public static final Setting<Boolean> VALUES_ON_DISK =
            declare(
                    "values-on-disk",
                    SettingType.yesOrNo(),
                    false,
                    IMMUTABLE,
                    "At `maxmemory`, drops cold values from memory and reads them back from the"
                            + " log. It needs `appendonly yes`.");
    public static final Setting<EventClasses> NOTIFY_KEYSPACE_EVENTS =
            declare(
                    "notify-keyspace-events",
                    SettingType.eventClasses(),
                    EventClasses.NONE,
                    CHANGEABLE,
                    "Which [changes to keys](../features/notifications.md) are published. Empty is"
                            + " none.");
    public static final EncodingSettings ENCODING = new EncodingSettings();
    public static final Setting<Long> PROTO_MAX_BULK_LEN =
            declare(
                    "proto-max-bulk-len",
                    SettingType.size(1),
                    512L << 20,
                    CHANGEABLE,
                    "The longest argument or string.");
    public static final Setting<Long> CLIENT_QUERY_BUFFER_LIMIT =
            declare(
                    "client-query-buffer-limit",
                    SettingType.size(1),
                    1L << 30,
                    CHANGEABLE,
                    "Closes a client whose waiting requests take more than this.");
    public static final Setting<OutputLimits> CLIENT_OUTPUT_BUFFER_LIMIT =
            declare(
                    "client-output-buffer-limit",
                    SettingType.outputLimits(),
                    new OutputLimits(
                            new OutputLimit(0, 0, 0),
                            new OutputLimit(256L << 20, 64L << 20, 60),
                            new OutputLimit(32L << 20, 8L << 20, 60)),
                    CHANGEABLE,
                    "Closes a client whose unread replies pass the hard size, or stay above the"
                        + " soft size for the seconds. 0 is no limit. `pubsub` is for subscribers."
                        + " `replica` is how far one may [fall"
                        + " behind](../operate/replication.md#the-backlog).");
    public static final Setting<MemoryShare> MAXMEMORY_CLIENTS =
            declare(
                    "maxmemory-clients",
                    MemoryShare.TYPE,
                    MemoryShare.ZERO,
                    CHANGEABLE,
                    "[Closes the largest clients](../operate/memory.md#room-for-clients) while all"
                        + " together hold more than this, or than this part of `maxmemory`. 0 is no"
                        + " limit.");
    public static final Setting<Integer> BUSY_REPLY_THRESHOLD =
            declare(
                    "busy-reply-threshold lua-time-limit",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    5000,
                    CHANGEABLE,
                    "Milliseconds after which a script makes other clients get `BUSY`, and can be"
                            + " killed.");
    public static final Setting<Long> LUA_MAX_MEMORY =
            declare(
                    "lua-max-memory",
                    SettingType.size(1),
                    256L << 20,
                    CHANGEABLE,
                    "The most memory of EVAL's interpreter, if the data leaves that much. That of"
                            + " functions may take as much again.");
    public static final Setting<Integer> TRACKING_TABLE_MAX_KEYS =
            declare(
                    "tracking-table-max-keys",
                    SettingType.integer(0, Long.MAX_VALUE),
                    1_000_000,
                    CHANGEABLE,
                    "The most keys [tracked for clients' caches](../features/clients.md). 0 leaves"
                            + " it to memory.");
    public static final Setting<Integer> SHUTDOWN_TIMEOUT =
            declare(
                    "shutdown-timeout",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    10,
                    CHANGEABLE,
                    "Seconds that clients get to take their last replies at shutdown, and replicas"
                            + " to catch up.");
    public static final TelemetrySettings TELEMETRY = new TelemetrySettings();
    public static final LogSettings LOGGING = new LogSettings();
    public static final Setting<String> PIDFILE =
            declare(
                    "pidfile",
                    SettingType.pathOrEmpty(),
                    "",
                    IMMUTABLE,
                    "Where the server writes its process id. Empty is nowhere.");

    public static final DaemonSettings DAEMON = new DaemonSettings();

    private SettingCatalog() {}

    /** The settings, in the order of the manual. */
    public static List<Setting<?>> all() {
        return Collections.unmodifiableList(ALL);
    }

    /**
     * Whether a lower-case name is that of a declared setting or one of the {@link
     * IgnoredSettings}.
     */
    public static boolean knows(String name) {
        return find(name) != null || IgnoredSettings.contains(name);
    }

    /**
     * Whether a setting's value may be shown in logs: its name is known, and it is neither a
     * password nor the user name for the primary.
     */
    public static boolean hasPublicValue(String name) {
        return knows(name) && !isPassword(name) && !name.matches("(master|primary)(auth|user)");
    }

    /**
     * Whether the name is that of a password, or is {@code user}, whose rules can contain
     * passwords.
     */
    public static boolean holdsPassword(String name) {
        return isPassword(name) || name.equals("user");
    }

    public static boolean isPassword(String name) {
        Setting<?> setting = find(name);
        return setting != null && setting.isPassword();
    }

    /** Finds a setting by a name in lower case. */
    public static @Nullable Setting<?> find(String name) {
        return BY_NAME.get(name);
    }

    /**
     * Declares a setting and adds it to the catalog.
     *
     * @param names the setting's name and then its aliases, separated by spaces
     */
    static <T> Setting<T> declare(
            String names, SettingType<T> type, T defaultValue, Setting.Access access, String doc) {
        Setting<T> setting =
                new Setting<>(
                        ALL.size(), List.of(names.split(" ", -1)), type, defaultValue, access, doc);
        ALL.add(setting);
        BY_NAME.put(setting.name(), setting);
        setting.aliases().forEach(alias -> BY_NAME.put(alias, setting));
        return setting;
    }
}
