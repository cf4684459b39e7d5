package dev.olivine.protocol;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Splits the requests of a pipeline into words, ahead of their turn.
 *
 * <p>It takes only requests that are whole and well formed, and stops at the first that is not.
 * {@link RequestReader} reads that one when its turn comes, waiting for bytes or naming the fault.
 * So this class keeps no state, and looking ahead can have no effect of its own.
 *
 * <p>A batch is a run of records in one array of longs. Each record is a request's offset and size,
 * its number of words, and then the words as {@link Request} keeps them.
 */
final class RequestBatch {
    static final int MAX_REQUESTS = 32;

    private static final int HEADER_SLOTS = 2;
    private static final int NOT_PARSED = -1;
    private static final int CRLF = '\r' | '\n' << Byte.SIZE;
    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle TWO_BYTES =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);

    private RequestBatch() {}

    /** Parses as many requests as the records have room for. Returns the slots that they fill. */
    static int parse(byte[] buffer, int start, int end, long[] records) {
        int slot = 0;
        for (int requests = 0; requests < MAX_REQUESTS && start < end; requests++) {
            int after = parseRequest(buffer, start, end, records, slot);
            if (after == NOT_PARSED) {
                break;
            }
            start = after;
            slot += HEADER_SLOTS + 2 * (int) records[slot + 1];
        }
        return slot;
    }

    /** Points a request at the record that begins at a slot. */
    static void show(long[] records, int slot, Request view) {
        view.setView(
                (int) (records[slot] >>> Integer.SIZE),
                (int) records[slot],
                slot + HEADER_SLOTS,
                (int) records[slot + 1]);
    }

    /** Returns the offset after the request. */
    private static int parseRequest(byte[] buffer, int start, int end, long[] records, int slot) {
        int line = readLine(buffer, start, '*');
        int count = numberOf(line);
        int first = slot + HEADER_SLOTS;
        if (count <= 0 || 2 * count > records.length - first) {
            return NOT_PARSED;
        }
        int at = start + sizeOf(line);
        for (int word = 0; word < count; word++) {
            line = readLine(buffer, at, '$');
            int length = numberOf(line);
            at += sizeOf(line);
            // This also rejects a length that was read from stale bytes after the end.
            if (length < 0
                    || length > end - at - 2
                    || (short) TWO_BYTES.get(buffer, at + length) != CRLF) {
                return NOT_PARSED;
            }
            records[first + 2 * word] = Request.bounds(at - start, length);
            records[first + 2 * word + 1] = 0;
            at += length + 2;
        }
        records[slot] = Request.bounds(start, at - start);
        records[slot + 1] = count;
        return at;
    }

    /**
     * Reads a line such as {@code $12}, of up to five digits, with one load.
     *
     * @return its number and its size, packed, or a negative value
     */
    private static int readLine(byte[] buffer, int at, char type) {
        if (at > buffer.length - Long.BYTES) {
            return NOT_PARSED;
        }
        long text = (long) EIGHT_BYTES.get(buffer, at);
        int number = digit(text >>> Byte.SIZE);
        if ((byte) text != type || number > 9) {
            return NOT_PARSED;
        }
        int size = 4;
        for (text >>>= 2 * Byte.SIZE; (short) text != CRLF; text >>>= Byte.SIZE) {
            if (digit(text) > 9 || number == 0) {
                return NOT_PARSED;
            }
            number = 10 * number + digit(text);
            size++;
        }
        return number << 4 | size;
    }

    /** Returns the value of the lowest byte, which is above 9 if that is no digit. */
    private static int digit(long text) {
        return ((int) text - '0') & 0xFF;
    }

    private static int numberOf(int line) {
        return line >> 4;
    }

    private static int sizeOf(int line) {
        return line & 0xF;
    }
}
