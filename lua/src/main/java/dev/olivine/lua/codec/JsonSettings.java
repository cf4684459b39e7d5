package dev.olivine.lua.codec;

import java.util.Arrays;

/** The settings of the table {@code cjson}, or of one that {@code cjson.new} has made. */
final class JsonSettings {
    private static final int[] INITIAL =
            Arrays.stream(JsonOption.values()).mapToInt(option -> option.initial).toArray();

    /** Replaced and never changed, so that a reset costs next to nothing. */
    private int[] values = INITIAL;

    @SuppressWarnings("EnumOrdinal")
    int get(JsonOption option) {
        return values[option.ordinal()];
    }

    boolean isOn(JsonOption option) {
        return get(option) == JsonOption.ON;
    }

    @SuppressWarnings("EnumOrdinal")
    void set(JsonOption option, int value) {
        values = values.clone();
        values[option.ordinal()] = value;
    }

    @SuppressWarnings("ReferenceEquality")
    void reset() {
        // Storing a reference costs a barrier of the collector, and few scripts change a setting.
        if (values != INITIAL) {
            values = INITIAL;
        }
    }
}
