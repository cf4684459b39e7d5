package dev.olivine.json.value;

import java.util.Locale;

/** What a JSON value is. */
public enum JsonKind {
    NULL,
    BOOLEAN,
    /** A number that was written with no fraction or exponent, and fits 64 bits. */
    INTEGER,
    /** Any other number, which is a double. */
    NUMBER,
    STRING,
    ARRAY,
    OBJECT;

    public boolean isNumeric() {
        return this == INTEGER || this == NUMBER;
    }

    public boolean isContainer() {
        return this == ARRAY || this == OBJECT;
    }

    /** Returns the name that JSON.TYPE gives. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
