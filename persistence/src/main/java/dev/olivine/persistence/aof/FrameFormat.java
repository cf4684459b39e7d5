package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.HexDigits;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * The annotation lines of one increment file. Numbers are fixed-width hexadecimal.
 *
 * <pre>
 * #OLIVINE:version:salt:check        the first line
 * #F:length:time:checksum:check      before each frame's bytes
 * </pre>
 *
 * The checksum is the CRC32C of the frame's bytes. A check is the CRC32C of the file's salt, the
 * line's offset and the line up to there. So a frame's line is valid only where it was written: a
 * copy inside a stored value cannot pass for a good frame.
 */
record FrameFormat(long salt) {
    static final int VERSION = 1;
    static final String FILE_PREFIX = "#OLIVINE:";
    static final int FILE_HEADER_BYTES = 38;
    static final int LINE_BYTES = 48;

    /** The content of a file's last frame, once the log has gone on to the next file. */
    static final String CONTINUED = "#CONTINUED\r\n";

    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int SALT_AT = 11;
    private static final int LENGTH_AT = 3;
    private static final int TIME_AT = 16;
    private static final int CHECKSUM_AT = 29;
    private static final int LONG_DIGITS = 12;
    private static final int CRC_DIGITS = 8;
    private static final int CHECK_AND_NEWLINE_BYTES = CRC_DIGITS + 2;

    /** Returns the format with the salt in a file's header. The header is not checked. */
    static FrameFormat claimedBy(byte[] header) {
        return new FrameFormat(number(header, SALT_AT, 16));
    }

    byte[] fileHeader() {
        String text = FILE_PREFIX + VERSION + ":" + HexFormat.of().toHexDigits(salt) + ":";
        byte[] line = Arrays.copyOf(text.getBytes(ISO_8859_1), FILE_HEADER_BYTES);
        finish(line, FILE_HEADER_BYTES, 0);
        return line;
    }

    /** Writes a frame's line at the start of an array. */
    void writeLine(byte[] line, long offset, long length, long timeMillis, long checksum) {
        line[0] = '#';
        line[1] = 'F';
        line[2] = ':';
        field(line, LENGTH_AT, LONG_DIGITS, length);
        field(line, TIME_AT, LONG_DIGITS, timeMillis);
        field(line, CHECKSUM_AT, CRC_DIGITS, checksum);
        finish(line, LINE_BYTES, offset);
    }

    /** Returns whether these are the bytes of a line that was written at this offset. */
    boolean isLine(byte[] bytes, int at, long offset) {
        if (bytes[at] != '#' || bytes[at + 1] != 'F') {
            return false;
        }
        byte[] expected = Arrays.copyOfRange(bytes, at, at + LINE_BYTES);
        finish(expected, LINE_BYTES, offset);
        return Arrays.equals(expected, 0, LINE_BYTES, bytes, at, at + LINE_BYTES);
    }

    static long length(byte[] line) {
        return number(line, LENGTH_AT, LONG_DIGITS);
    }

    static long timeMillis(byte[] line) {
        return number(line, TIME_AT, LONG_DIGITS);
    }

    static long checksum(byte[] line) {
        return number(line, CHECKSUM_AT, CRC_DIGITS);
    }

    private void finish(byte[] line, int lineBytes, long offset) {
        int checkAt = lineBytes - CHECK_AND_NEWLINE_BYTES;
        byte[] checked = new byte[2 * Long.BYTES + LINE_BYTES];
        LONGS.set(checked, 0, salt);
        LONGS.set(checked, Long.BYTES, offset);
        System.arraycopy(line, 0, checked, 2 * Long.BYTES, checkAt);
        CRC32C check = new CRC32C();
        check.update(checked, 0, 2 * Long.BYTES + checkAt);
        field(line, checkAt, CRC_DIGITS, check.getValue());
        line[lineBytes - 2] = '\r';
        line[lineBytes - 1] = '\n';
    }

    private static void field(byte[] line, int at, int digits, long value) {
        HexDigits.write(value, digits, line, at);
        line[at + digits] = ':';
    }

    /** Reads hexadecimal digits without validating them, which the line's check does. */
    private static long number(byte[] line, int at, int digits) {
        long value = 0;
        for (int i = 0; i < digits; i++) {
            value = value << 4 | (Character.digit(line[at + i], 16) & 0xF);
        }
        return value;
    }
}
