package dev.olivine.server.config;

import dev.olivine.server.config.value.SettingType;

import java.nio.file.Path;
import java.util.List;

/** The declaration of one setting. Its values are in {@link Settings}. */
public final class Setting<T> {
    /** What CONFIG SET may do to a setting. */
    enum Access {
        CHANGEABLE,
        IMMUTABLE,
        /** Immutable because a client could otherwise make the server write any file. */
        PROTECTED
    }

    /**
     * This setting's index in {@link SettingCatalog#all}, and in the value array of every {@link
     * Settings}.
     */
    final int index;

    public final SettingType<T> type;
    public final T defaultValue;
    final Access access;
    final String doc;
    private final List<String> names;

    Setting(
            int index,
            List<String> names,
            SettingType<T> type,
            T defaultValue,
            Access access,
            String doc) {
        this.index = index;
        this.names = List.copyOf(names);
        this.type = type;
        this.defaultValue = defaultValue;
        this.access = access;
        this.doc = doc;
    }

    /** The name, in lower case. */
    public String name() {
        return names.getFirst();
    }

    /** The other names that it answers to. */
    public List<String> aliases() {
        return names.subList(1, names.size());
    }

    /** Whether CONFIG SET may change it. */
    boolean changeable() {
        return access == Access.CHANGEABLE;
    }

    /** Whether its value must be kept out of logs. */
    @SuppressWarnings("ReferenceEquality") // A record's first equals would slow the start.
    public boolean isPassword() {
        return type == SettingType.password();
    }

    /**
     * Returns the default as a user would write it. A directory is shown as ".", so that the text
     * is the same on every machine.
     */
    public String defaultText() {
        if (type.printer().apply(defaultValue).isEmpty()) {
            return "\"\"";
        }
        return defaultValue instanceof Path ? "." : asWritten(defaultValue);
    }

    /** Formats a value as a user would write it, with "mb" or "gb" where a size allows. */
    public String asWritten(T value) {
        return switch (value) {
            case Long bytes when bytes > 0 && bytes % (1 << 30) == 0 -> (bytes >> 30) + "gb";
            case Long bytes when bytes > 0 && bytes % (1 << 20) == 0 -> (bytes >> 20) + "mb";
            default -> type.printer().apply(value);
        };
    }

    @Override
    public String toString() {
        return name();
    }
}
