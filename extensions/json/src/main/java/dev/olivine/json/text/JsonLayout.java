package dev.olivine.json.text;

import dev.olivine.storage.Bytes;

/**
 * The white space of a text.
 *
 * @param indent is written once for each level, at the start of a line
 * @param newline ends each line
 * @param space follows a member's colon
 */
public record JsonLayout(Bytes indent, Bytes newline, Bytes space) {
    public static final JsonLayout COMPACT = new JsonLayout(Bytes.EMPTY, Bytes.EMPTY, Bytes.EMPTY);
}
