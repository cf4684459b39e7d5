package dev.olivine.search.expression;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The functions on strings. As in Redis they work on bytes, and each takes linear time. */
final class TextFunctions {
    private static final int MAX_SPLIT_PARTS = 1024;
    private static final int PART_BYTES = 48;
    private static final int LETTERS = 26;

    private TextFunctions() {}

    /** Moves the ASCII letters of the case that starts at {@code from} to the one at {@code to}. */
    static Object shiftCase(FunctionCall call, char from, char to) {
        if (!(call.get(0) instanceof Bytes text)) {
            return RowValues.NULL;
        }
        call.allocate(text.length());
        byte[] result = text.toArray();
        for (int i = 0; i < result.length; i++) {
            if (result[i] >= from && result[i] < from + LETTERS) {
                result[i] = (byte) (result[i] - from + to);
            }
        }
        return Bytes.of(result);
    }

    static Object substring(FunctionCall call) {
        Bytes text = call.string(0);
        long offset = call.integer(1);
        long length = call.integer(2);
        int from = Math.clamp(offset < 0 ? text.length() + offset : offset, 0, text.length());
        int to =
                Math.clamp(
                        length < 0 ? text.length() + length : from + length, from, text.length());
        return copy(call, text.slice(from, to));
    }

    static Object startsWith(FunctionCall call) {
        Bytes text = call.string(0);
        Bytes prefix = call.string(1);
        return RowValues.of(
                prefix.length() <= text.length() && text.slice(0, prefix.length()).equals(prefix));
    }

    /** Counts matches, which may overlap, by the method of Knuth, Morris and Pratt. */
    static Object occurrences(FunctionCall call) {
        Bytes text = call.string(0);
        Bytes sought = call.string(1);
        if (sought.length() == 0) {
            return text.length() + 1.0;
        }
        call.row().spend((long) Integer.BYTES * sought.length());
        int[] borders = new int[sought.length() + 1];
        for (int i = 1; i < sought.length(); i++) {
            borders[i + 1] = extend(sought, borders, borders[i], sought.at(i));
        }
        double count = 0;
        int matched = 0;
        for (int i = 0; i < text.length(); i++) {
            matched = extend(sought, borders, matched, text.at(i));
            if (matched == sought.length()) {
                count++;
                matched = borders[matched];
            }
        }
        return count;
    }

    static Object format(FunctionCall call) {
        Bytes format = call.string(0);
        List<Bytes> pieces = new ArrayList<>();
        int next = 1;
        int from = 0;
        for (int i = 0; i < format.length(); i++) {
            if (format.at(i) != '%') {
                continue;
            }
            call.row().spend(PART_BYTES);
            pieces.add(format.slice(from, i));
            if (++i == format.length()) {
                throw new CommandException("Bad format string!");
            } else if (format.at(i) == '%') {
                from = i;
                continue;
            } else if (next == call.count()) {
                throw new CommandException("Not enough arguments for format");
            } else if (format.at(i) != 's') {
                throw new CommandException("Unknown format specifier passed");
            }
            Object value = call.get(next++);
            pieces.add(RowValues.isNull(value) ? Bytes.of("(null)") : RowValues.text(value));
            from = i + 1;
        }
        pieces.add(format.slice(from, format.length()));
        long length = pieces.stream().mapToLong(Bytes::length).sum();
        call.allocate(length);
        ByteBuffer result = ByteBuffer.allocate((int) length);
        pieces.forEach(piece -> result.put(piece.array(), piece.offset(), piece.length()));
        return Bytes.of(result.array());
    }

    static Object split(FunctionCall call) {
        Bytes text = call.string(0);
        BitSet separators = setOf(call.count() > 1 ? call.string(1) : Bytes.of(","));
        BitSet stripped = setOf(call.count() > 2 ? call.string(2) : Bytes.of(" "));
        List<Object> parts = new ArrayList<>();
        int from = 0;
        for (int end = 0; end <= text.length() && parts.size() < MAX_SPLIT_PARTS; end++) {
            if (end < text.length() && !separators.get(text.at(end) & 0xFF)) {
                continue;
            }
            int to = end;
            while (from < to && stripped.get(text.at(from) & 0xFF)) {
                from++;
            }
            while (from < to && stripped.get(text.at(to - 1) & 0xFF)) {
                to--;
            }
            if (from < to) {
                call.row().spend(PART_BYTES);
                parts.add(copy(call, text.slice(from, to)));
            }
            from = end + 1;
        }
        return parts;
    }

    private static int extend(Bytes sought, int[] borders, int matched, int next) {
        int length = matched;
        while (length > 0 && sought.at(length) != next) {
            length = borders[length];
        }
        return sought.at(length) == next ? length + 1 : 0;
    }

    /** A view would keep the whole string alive, and count for less than it holds. */
    private static Bytes copy(FunctionCall call, Bytes part) {
        call.allocate(part.length());
        return Bytes.of(part.toArray());
    }

    private static BitSet setOf(Bytes members) {
        BitSet set = new BitSet();
        for (int i = 0; i < members.length(); i++) {
            set.set(members.at(i) & 0xFF);
        }
        return set;
    }
}
