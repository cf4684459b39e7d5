package dev.olivine.persistence.backlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.HexDigits;
import dev.olivine.persistence.rdb.RdbWriter;

import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ways in which files record their {@link StreamPosition}, so that a start knows it.
 *
 * <p>A snapshot has Redis's auxiliary fields. A frame of the log ends with the line {@code
 * #R:id:offset:database}, whose numbers are fixed-width hexadecimal. The frame's checksum covers
 * it, so the data and its position survive a crash together or not at all.
 */
public final class PositionMark {
    private static final int ID_AT = 3;
    private static final int OFFSET_AT = ID_AT + StreamPosition.ID_LENGTH + 1;
    private static final int OFFSET_DIGITS = 16;
    private static final int DATABASE_AT = OFFSET_AT + OFFSET_DIGITS + 1;
    private static final int DATABASE_DIGITS = 8;

    /**
     * The length of the line. It is fixed, because values on disk are given addresses in advance.
     */
    public static final int LINE_BYTES = DATABASE_AT + DATABASE_DIGITS + 2;

    private static final Pattern LINE =
            Pattern.compile("#R:(\\p{Alnum}{40}):([0-7]\\p{XDigit}{15}):([0-7]\\p{XDigit}{7})\r\n");

    private static final String ID_FIELD = "repl-id";
    private static final String OFFSET_FIELD = "repl-offset";
    private static final String DATABASE_FIELD = "repl-stream-db";

    private PositionMark() {}

    /** Writes the line into an array of {@link #LINE_BYTES}. */
    public static void writeLine(StreamPosition position, byte[] line) {
        line[0] = '#';
        line[1] = 'R';
        line[2] = ':';
        for (int i = 0; i < StreamPosition.ID_LENGTH; i++) {
            line[ID_AT + i] = (byte) position.id().charAt(i);
        }
        line[OFFSET_AT - 1] = ':';
        HexDigits.write(position.offset(), OFFSET_DIGITS, line, OFFSET_AT);
        line[DATABASE_AT - 1] = ':';
        HexDigits.write(position.database(), DATABASE_DIGITS, line, DATABASE_AT);
        line[LINE_BYTES - 2] = '\r';
        line[LINE_BYTES - 1] = '\n';
    }

    /** Returns whether an annotation of the log is meant as such a line. */
    public static boolean isLine(byte[] bytes, int offset, int length) {
        return length == LINE_BYTES && bytes[offset + 1] == 'R';
    }

    public static StreamPosition readLine(byte[] line) {
        Matcher fields = LINE.matcher(new String(line, ISO_8859_1));
        return fields.matches()
                ? new StreamPosition(
                        fields.group(1),
                        HexFormat.fromHexDigitsToLong(fields.group(2)),
                        HexFormat.fromHexDigits(fields.group(3)))
                : StreamPosition.NONE;
    }

    public static void writeFields(StreamPosition position, RdbWriter snapshot) throws IOException {
        if (position.isKnown()) {
            snapshot.auxField(DATABASE_FIELD, position.database());
            snapshot.auxField(ID_FIELD, position.id());
            snapshot.auxField(OFFSET_FIELD, position.offset());
        }
    }

    /** Takes a snapshot's auxiliary fields by name. */
    public static StreamPosition readFields(Map<String, String> fields) {
        String id = fields.getOrDefault(ID_FIELD, "");
        String offset = fields.getOrDefault(OFFSET_FIELD, "");
        int database = readDatabase(fields);
        return StreamPosition.isId(id) && offset.matches("\\d{1,18}") && database >= 0
                ? new StreamPosition(id, Long.parseLong(offset), database)
                : StreamPosition.NONE;
    }

    /** Returns the database that is selected after a snapshot, or -1 if its field is malformed. */
    public static int readDatabase(Map<String, String> fields) {
        String database = fields.getOrDefault(DATABASE_FIELD, "0");
        return database.matches("\\d{1,9}") ? Integer.parseInt(database) : -1;
    }
}
