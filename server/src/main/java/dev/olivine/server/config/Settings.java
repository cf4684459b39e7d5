package dev.olivine.server.config;

import dev.olivine.server.config.value.SavePoint;
import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The values of one server's settings. Thread-safe.
 *
 * <p>A change takes two steps, {@link #with} and {@link #adopt}, so that the server can act on the
 * new values in between and back out if that fails. Callers must let one change finish before the
 * next begins, or the later one undoes the earlier.
 */
public final class Settings {
    public static final String VALUES_NEED_LOG =
            "values-on-disk keeps values in the append-only file, so it needs appendonly yes";

    private final @Nullable Path file;
    private final List<UserLine> users;
    private final List<CommandRename> renames;

    // Copy-on-write: a change replaces these three objects, so readers need no lock.
    private volatile Object[] values;
    private volatile Map<String, String> ignored;
    private volatile Set<Setting<?>> given;

    public Settings(
            @Nullable Path file,
            List<UserLine> users,
            List<CommandRename> renames,
            Map<String, String> ignored,
            Set<Setting<?>> given,
            Object[] values) {
        this.file = file;
        this.users = List.copyOf(users);
        this.renames = List.copyOf(renames);
        this.ignored = ignored.isEmpty() ? Map.of() : new LinkedHashMap<>(ignored);
        this.given = Set.copyOf(given);
        this.values = values;
        // Unless "save" is set explicitly, its default rules apply only while appendonly is off.
        values[SettingCatalog.PERSISTENCE.save.index] =
                get(SettingCatalog.PERSISTENCE.appendOnly)
                                && !isExplicit(SettingCatalog.PERSISTENCE.save)
                        ? List.of()
                        : saveRulesWithoutLog();
    }

    public static Settings defaults() {
        return new Settings(null, List.of(), List.of(), Map.of(), Set.of(), defaultValues());
    }

    public <T> T get(Setting<T> setting) {
        return valueIn(values, setting);
    }

    /**
     * Whether a file, a flag or CONFIG SET has set this setting explicitly, even if to its default.
     */
    public boolean isExplicit(Setting<?> setting) {
        return given.contains(setting);
    }

    /** The value that {@code save} has, or would have, while {@code appendonly} is off. */
    public List<SavePoint> saveRulesWithoutLog() {
        return isExplicit(SettingCatalog.PERSISTENCE.save)
                ? get(SettingCatalog.PERSISTENCE.save)
                : SettingCatalog.PERSISTENCE.save.defaultValue;
    }

    /** The file that a setting names. As in Redis, a relative path starts at {@code dir}. */
    public Path path(Setting<String> setting) {
        return get(SettingCatalog.PERSISTENCE.dir).resolve(get(setting));
    }

    public boolean hasTlsPortOrUnixSocket() {
        return get(SettingCatalog.TLS.port) != 0 || !get(SettingCatalog.UNIXSOCKET).isEmpty();
    }

    /**
     * Returns the declared settings that one CONFIG SET names. Ignored and unknown names are left
     * out.
     */
    public static List<Setting<?>> namedIn(List<Map.Entry<String, String>> changes) {
        List<Setting<?>> named = new ArrayList<>(changes.size());
        for (Map.Entry<String, String> change : changes) {
            Setting<?> setting = SettingCatalog.find(change.getKey().toLowerCase(Locale.ROOT));
            if (setting != null) {
                named.add(setting);
            }
        }
        return named;
    }

    /** The value as CONFIG GET prints it. */
    public String show(Setting<?> setting) {
        return print(values, setting);
    }

    /**
     * Returns what CONFIG GET prints for one of the {@link IgnoredSettings}: the value that it was
     * given, or else Valkey's default if that is listed. Otherwise returns null.
     *
     * @param name the exact name, in lower case
     */
    public @Nullable String showIgnored(String name) {
        String given = ignored.get(name);
        return given == null ? IgnoredSettings.valkeyDefault(name) : given;
    }

    /** The absolute path of the file named at the start, if there was one. */
    public @Nullable Path file() {
        return file;
    }

    /** The {@code user} lines that the server started with. */
    public List<UserLine> users() {
        return users;
    }

    /** The {@code rename-command} lines, in their order. */
    public List<CommandRename> renames() {
        return renames;
    }

    /**
     * Returns the names of the ignored settings that have been set, in the order in which they were
     * first set.
     */
    public List<String> ignored() {
        return List.copyOf(ignored.keySet());
    }

    /**
     * Returns a copy with the changes of one CONFIG SET, and leaves these settings alone.
     *
     * @throws SettingsException with the text of the error reply, less its "ERR "
     */
    public Settings with(List<Map.Entry<String, String>> changes) throws SettingsException {
        // Valkey reports a bad name ahead of a bad value that comes before it.
        List<String> seen = new ArrayList<>(changes.size());
        for (Map.Entry<String, String> change : changes) {
            String name = changeableName(change.getKey());
            if (seen.contains(name)) {
                throw refusal(change.getKey(), "duplicate parameter");
            }
            seen.add(name);
        }
        Object[] changed = values.clone();
        Map<String, String> changedIgnored = ignored;
        Set<Setting<?>> changedGiven = given;
        for (Map.Entry<String, String> change : changes) {
            String name = change.getKey().toLowerCase(Locale.ROOT);
            Setting<?> setting = SettingCatalog.find(name);
            if (setting == null && IgnoredSettings.contains(name)) {
                changedIgnored = new LinkedHashMap<>(changedIgnored);
                changedIgnored.put(name, IgnoredSettings.check(name, change.getValue()));
            } else {
                apply(changed, name, change.getValue());
            }
            if (setting != null && !changedGiven.contains(setting)) {
                changedGiven = new HashSet<>(changedGiven);
                changedGiven.add(setting);
            }
        }
        Settings result = new Settings(file, users, renames, changedIgnored, changedGiven, changed);
        if (result.lacksLogForValues()) {
            throw refusal(SettingCatalog.PERSISTENCE.appendOnly, VALUES_NEED_LOG);
        }
        ClusterSettings.Conflict conflict = SettingCatalog.CLUSTER.conflictIn(result);
        if (conflict != null) {
            throw refusal(conflict.name(), conflict.reason());
        }
        return result;
    }

    /**
     * Changes one value, even one that CONFIG SET may not change. Like {@link #adopt}, it must not
     * run concurrently with another change.
     */
    public <T> void put(Setting<T> setting, T value) {
        Object[] changed = values.clone();
        changed[setting.index] = value;
        values = changed;
    }

    /**
     * Replaces all values with those of another instance, usually one returned by {@link #with}.
     */
    public void adopt(Settings other) {
        values = other.values;
        ignored = other.ignored;
        given = other.given;
    }

    /** The error for a CONFIG SET that was valid but could not be carried out. */
    public static SettingsException refusal(Setting<?> setting, String reason) {
        return refusal(setting.name(), reason);
    }

    static SettingsException refusal(String name, String reason) {
        return new SettingsException(
                "CONFIG SET failed (possibly related to argument '" + name + "') - " + reason);
    }

    public boolean lacksLogForValues() {
        return get(SettingCatalog.VALUES_ON_DISK) && !get(SettingCatalog.PERSISTENCE.appendOnly);
    }

    public static Object[] defaultValues() {
        return SettingCatalog.all().stream().map(setting -> setting.defaultValue).toArray();
    }

    public static <T> void parseInto(Object[] values, Setting<T> setting, String text)
            throws SettingsException {
        values[setting.index] = setting.type.parse(text, valueIn(values, setting));
    }

    public static <T> String print(Object[] values, Setting<T> setting) {
        return setting.type.printer().apply(valueIn(values, setting));
    }

    @SuppressWarnings("unchecked") // A slot holds only its setting's default or parsed value.
    private static <T> T valueIn(Object[] values, Setting<T> setting) {
        return (T) values[setting.index];
    }

    private static String changeableName(String typed) throws SettingsException {
        String name = typed.toLowerCase(Locale.ROOT);
        Setting<?> setting = SettingCatalog.find(name);
        if (setting != null) {
            return switch (setting.access) {
                case CHANGEABLE -> setting.name();
                case IMMUTABLE -> throw refusal(typed, "can't set immutable config");
                case PROTECTED -> throw refusal(typed, "can't set protected config");
            };
        }
        if (IgnoredSettings.contains(name)) {
            return name;
        }
        UnsupportedSetting feature = UnsupportedSetting.find(name);
        if (feature == null || feature.fileOnly()) {
            throw new SettingsException(
                    "Unknown option or number of arguments for CONFIG SET - '" + typed + "'");
        }
        return feature.names().getFirst();
    }

    private static void apply(Object[] values, String name, String text) throws SettingsException {
        UnsupportedSetting feature = UnsupportedSetting.find(name);
        if (feature != null && !feature.isOff(text)) {
            throw refusal(name, feature.reason());
        }
        Setting<?> setting = SettingCatalog.find(name);
        if (setting != null) {
            try {
                parseInto(values, setting, text);
            } catch (SettingsException e) {
                throw refusal(setting, String.valueOf(e.getMessage()));
            }
        }
    }
}
