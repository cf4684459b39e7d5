package dev.olivine.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A command and its arguments, as a view of their RESP encoding. Each of them is called a word, and
 * word 0 is the command's name.
 *
 * <p>A request from a {@link RequestReader} points into the reader's buffer and is valid only until
 * the reader is next used; call {@link #copy} to keep it. Text is ISO-8859-1 throughout the
 * protocol, so that any bytes survive conversion to a {@code String} and back.
 */
public final class Request {
    private byte[] data;
    private int start;
    private int size;
    private int count;

    /** Two ints for each word: its offset from {@code start}, and its length. */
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

    /** Parses a copy of bytes that are known to hold one complete request. */
    public static Request decode(byte[] data, int offset, int length) {
        return RequestReader.decode(Arrays.copyOfRange(data, offset, offset + length));
    }

    @SuppressWarnings("ReferenceEquality")
    void setView(byte[] data, int start, int size, int[] bounds, int count) {
        // Storing a reference costs a GC write barrier, and these two seldom change.
        if (this.data != data || this.bounds != bounds) {
            this.data = data;
            this.bounds = bounds;
        }
        this.start = start;
        this.size = size;
        this.count = count;
    }

    /** Returns the number of words, including the command's name. */
    public int count() {
        return count;
    }

    /** Returns the array that holds the encoding, and therefore every word. */
    public byte[] data() {
        return data;
    }

    /** Returns the offset of the encoding in {@link #data}. */
    public int start() {
        return start;
    }

    /** Returns the length of the encoding in bytes. */
    public int size() {
        return size;
    }

    /** Returns the offset of a word in {@link #data}. */
    public int offset(int index) {
        return start + bounds[2 * index];
    }

    public int length(int index) {
        return bounds[2 * index + 1];
    }

    /** Returns a word as text, truncated to {@code maxLength} bytes. */
    public String text(int index, int maxLength) {
        return new String(data, offset(index), Math.min(length(index), maxLength), ISO_8859_1);
    }

    /** Returns whether a word equals an ASCII keyword, ignoring case. */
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

    /** Returns a new request that consists of the words from index {@code first} on. */
    public Request from(int first) {
        return of(
                IntStream.range(first, count)
                        .mapToObj(i -> Arrays.copyOfRange(data, offset(i), offset(i) + length(i)))
                        .toList());
    }

    /** Returns a copy that does not share the reader's buffer. */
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
