package dev.olivine.server.scripting;

import org.jspecify.annotations.Nullable;

import java.util.Locale;

/** A flag that a script or function declares. FUNCTION LIST reports them in this order. */
enum ScriptFlag {
    NO_WRITES,
    ALLOW_OOM,
    ALLOW_STALE,
    NO_CLUSTER,
    ALLOW_CROSS_SLOT_KEYS;

    static @Nullable ScriptFlag named(String word) {
        for (ScriptFlag flag : values()) {
            if (flag.word().equals(word)) {
                return flag;
            }
        }
        return null;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
