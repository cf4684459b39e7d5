package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;

/**
 * A run of a stream's entries in one array, and a position in it.
 *
 * <p>The header has the highest ID that the page ever held, by which pages are ordered; the
 * milliseconds of its first; the number of entries; and where they start and end. The first entry's
 * field names follow, which later ones usually share. An entry is its milliseconds less the page's,
 * its sequence number, its size with a bit for whether it has names of its own, and its strings.
 * Past the header, numbers take seven bits to a byte.
 */
final class StreamPage {
    private static final int BASE = StreamRecords.ID_WIDTH;
    private static final int COUNT = BASE + 1;
    private static final int START = COUNT + 1;
    private static final int END = START + 1;
    private static final int NAMES_AT = (END + 1) * Long.BYTES;
    private static final int MAX_NUMBER_BYTES = 10;

    private final byte[] page;
    private int at;

    // These describe the entry that was last read.
    private long millis;
    private long sequence;
    private boolean hasOwnNames;
    private int stringsAt;

    /** Creates a reader that is positioned before the first entry. */
    StreamPage(byte[] page) {
        this(page, start(page));
    }

    private StreamPage(byte[] page, int at) {
        this.page = page;
        this.at = at;
    }

    /** Returns a page with room for its first entry, and for at least so many bytes in all. */
    static byte[] blank(StreamId id, List<Bytes> fields, int capacity) {
        int start = NAMES_AT + sizeOf(fields.size() / 2) + sizeOf(fields, 0, 2);
        byte[] page = new byte[Math.max(start + maxEntryBytes(sizeOf(fields, 1, 2)), capacity)];
        StreamPage writer = new StreamPage(page, NAMES_AT);
        writer.write(fields.size() / 2);
        writer.write(fields, 0, 2);
        StreamRecords.setId(page, id);
        StreamRecords.set(page, BASE, id.millis());
        StreamRecords.set(page, START, start);
        StreamRecords.set(page, END, start);
        return page;
    }

    static int count(byte[] page) {
        return (int) StreamRecords.get(page, COUNT);
    }

    static int end(byte[] page) {
        return (int) StreamRecords.get(page, END);
    }

    /** Returns the most that an entry takes, if its strings take so much. */
    static int maxEntryBytes(int stringBytes) {
        return 3 * MAX_NUMBER_BYTES + stringBytes;
    }

    /** Returns whether these fields have the names that the page begins with. */
    static boolean sharesNames(byte[] page, List<Bytes> fields) {
        StreamPage names = new StreamPage(page, NAMES_AT);
        boolean same = 2 * names.number() == fields.size();
        for (int i = 0; same && i < fields.size(); i += 2) {
            same = names.string().equals(fields.get(i));
        }
        return same;
    }

    /** Returns what the strings of an entry take. */
    static int sizeOf(List<Bytes> fields, boolean sharesNames) {
        return sharesNames
                ? sizeOf(fields, 1, 2)
                : sizeOf(fields.size() / 2) + sizeOf(fields, 0, 1);
    }

    /** Adds an entry to a page that has {@link #maxEntryBytes} for it. */
    static void append(byte[] page, StreamId id, List<Bytes> fields, boolean sharesNames) {
        StreamPage writer = new StreamPage(page, end(page));
        writer.write(id.millis() - StreamRecords.get(page, BASE));
        writer.write(id.sequence());
        writer.write(2L * sizeOf(fields, sharesNames) + (sharesNames ? 0 : 1));
        if (sharesNames) {
            writer.write(fields, 1, 2);
        } else {
            writer.write(fields.size() / 2);
            writer.write(fields, 0, 1);
        }
        StreamRecords.setId(page, id);
        StreamRecords.set(page, COUNT, count(page) + 1L);
        StreamRecords.set(page, END, writer.at);
    }

    /** Drops so many of the first entries, in place. */
    static void dropFirst(byte[] page, int count) {
        StreamPage reader = new StreamPage(page);
        for (int i = 0; i < count; i++) {
            reader.next();
        }
        StreamRecords.set(page, START, reader.at);
        StreamRecords.set(page, COUNT, (long) count(page) - count);
    }

    /** Returns a copy of the page without the entry between two positions. */
    static byte[] without(byte[] page, int from, int to) {
        byte[] rest = Arrays.copyOf(page, end(page) - (to - from));
        System.arraycopy(page, to, rest, from, end(page) - to);
        StreamRecords.set(rest, COUNT, count(page) - 1L);
        StreamRecords.set(rest, END, rest.length);
        return rest;
    }

    int count() {
        return count(page);
    }

    List<Bytes> names() {
        StreamPage reader = new StreamPage(page, NAMES_AT);
        Bytes[] names = new Bytes[(int) reader.number()];
        Arrays.setAll(names, _ -> reader.string());
        return Arrays.asList(names);
    }

    /** Returns where the next entry begins. */
    int position() {
        return at;
    }

    void seek(int position) {
        at = position;
    }

    /** Reads the next entry, or returns false at the end. */
    boolean next() {
        if (at == end(page)) {
            return false;
        }
        millis = StreamRecords.get(page, BASE) + number();
        sequence = number();
        long size = number();
        hasOwnNames = (size & 1) != 0;
        stringsAt = at;
        at += (int) (size >>> 1);
        return true;
    }

    StreamId id() {
        return new StreamId(millis, sequence);
    }

    boolean hasOwnNames() {
        return hasOwnNames;
    }

    /** Below zero if the entry comes before this ID. */
    int compareTo(StreamId id) {
        return StreamId.compare(millis, sequence, id);
    }

    /** Returns whether the entry comes before an ID. Null stands for the end of the stream. */
    boolean isBefore(@Nullable StreamId id) {
        return id == null || compareTo(id) < 0;
    }

    /** Returns the entry's names and values in turns, as views of the page. */
    List<Bytes> fields() {
        StreamPage values = new StreamPage(page, stringsAt);
        StreamPage names = hasOwnNames ? values : new StreamPage(page, NAMES_AT);
        Bytes[] fields = new Bytes[2 * (int) names.number()];
        for (int i = 0; i < fields.length; i += 2) {
            fields[i] = names.string();
            fields[i + 1] = values.string();
        }
        return Arrays.asList(fields);
    }

    private static int start(byte[] page) {
        return (int) StreamRecords.get(page, START);
    }

    private static int sizeOf(List<Bytes> strings, int first, int step) {
        int size = 0;
        for (int i = first; i < strings.size(); i += step) {
            int length = strings.get(i).length();
            size += sizeOf(length) + length;
        }
        return size;
    }

    private static int sizeOf(int number) {
        return (Integer.SIZE - Integer.numberOfLeadingZeros(number | 1) + 6) / 7;
    }

    private Bytes string() {
        int length = (int) number();
        at += length;
        return new Bytes(page, at - length, length);
    }

    private long number() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = page[at++];
            number |= (part & 0x7FL) << shift;
            if (part >= 0) {
                return number;
            }
        }
    }

    private void write(List<Bytes> strings, int first, int step) {
        for (int i = first; i < strings.size(); i += step) {
            Bytes string = strings.get(i);
            write(string.length());
            string.copyTo(page, at);
            at += string.length();
        }
    }

    private void write(long number) {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            page[at++] = (byte) (rest | 0x80);
        }
        page[at++] = (byte) rest;
    }
}
