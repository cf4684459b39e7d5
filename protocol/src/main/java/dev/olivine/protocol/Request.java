package dev.olivine.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A command and its arguments, as a view of their RESP encoding.
 *
 * <p>A request from a {@link RequestReader} points into the reader's buffer and lasts until the
 * reader is next used; {@link #copy} keeps it. Text is ISO-8859-1 throughout the protocol, so that
 * any bytes survive the trip through a {@code String}.
 */
public final class Request {
    private byte[] data;
    private int start;
    private int size;
    private int count;

    /** Each argument's offset from {@code start}, then its length. */
    private int[] bounds;

    Request(byte[] data, int[] bounds) {
        this.data = data;
        this.bounds = bounds;
    }

    public static Request of(String... words) {
        return of(Arrays.stream(words).map(word -> word.getBytes(ISO_8859_1)).toList());
    }

    public static Request of(List<byte[]> words) {
        int size = 0;
        for (byte[] word : words) {
            size = Math.addExact(size, RequestBuilder.sizeOf(word.length));
        }
        RequestBuilder builder = new RequestBuilder(words.size(), size);
        for (byte[] word : words) {
            builder.add(word);
        }
        return builder.build();
    }

    /** Reads back the encoding of a request that was once whole. */
    public static Request decode(byte[] data, int offset, int length) {
        return RequestReader.decode(Arrays.copyOfRange(data, offset, offset + length));
    }

    @SuppressWarnings("ReferenceEquality")
    void point(byte[] data, int start, int size, int[] bounds, int count) {
        // Storing a reference costs a garbage collector's barrier, and these seldom change.
        if (this.data != data || this.bounds != bounds) {
            this.data = data;
            this.bounds = bounds;
        }
        this.start = start;
        this.size = size;
        this.count = count;
    }

    /** The number of words, the command's name included. */
    public int count() {
        return count;
    }

    /** The array that holds the encoding, and so every word. */
    public byte[] data() {
        return data;
    }

    /** Where the encoding starts in {@link #data}. */
    public int start() {
        return start;
    }

    /** The encoding's length. */
    public int size() {
        return size;
    }

    /** Where a word starts in {@link #data}. */
    public int offset(int index) {
        return start + bounds[2 * index];
    }

    public int length(int index) {
        return bounds[2 * index + 1];
    }

    /** A word as text, cut after {@code maxLength} bytes. */
    public String text(int index, int maxLength) {
        return new String(data, offset(index), Math.min(length(index), maxLength), ISO_8859_1);
    }

    /** Whether a word is the given ASCII keyword, in any letter case. */
    public boolean is(int index, String keyword) {
        if (length(index) != keyword.length()) {
            return false;
        }
        int offset = offset(index);
        for (int i = 0; i < keyword.length(); i++) {
            if (lowerCase(data[offset + i]) != lowerCase(keyword.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    private static int lowerCase(int c) {
        return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
    }

    /** The request that is made of the words from an index on. */
    public Request from(int first) {
        return of(
                IntStream.range(first, count)
                        .mapToObj(i -> Arrays.copyOfRange(data, offset(i), offset(i) + length(i)))
                        .toList());
    }

    /** A request with its own bytes. */
    public Request copy() {
        Request copy =
                new Request(
                        Arrays.copyOfRange(data, start, start + size),
                        Arrays.copyOf(bounds, 2 * count));
        copy.size = size;
        copy.count = count;
        return copy;
    }
}
