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

    /** From index {@link #first} on, two longs for each word: its {@link #bounds} and its note. */
    private long[] words;

    private int first;

    Request(byte[] data, long[] words) {
        this.data = data;
        this.words = words;
    }

    /** Packs a word's offset from the start of its request, and its length. */
    static long bounds(int offset, int length) {
        return (long) offset << Integer.SIZE | length;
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
    void setArrays(byte[] data, long[] words) {
        // Storing a reference costs a GC write barrier, and these two seldom change.
        if (this.data != data || this.words != words) {
            this.data = data;
            this.words = words;
        }
    }

    void setView(int start, int size, int first, int count) {
        this.start = start;
        this.size = size;
        this.first = first;
        this.count = count;
    }

    /** Returns the index in the array of words that follows this request's last word. */
    int wordsEnd() {
        return first + 2 * count;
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
        return start + (int) (words[first + 2 * index] >>> Integer.SIZE);
    }

    public int length(int index) {
        return (int) words[first + 2 * index];
    }

    /**
     * Returns the number that was noted for a word, or 0. The server notes a key's hash, which is
     * seeded, so a request that one server has run must not be given to another.
     */
    public long note(int index) {
        return words[first + 2 * index + 1];
    }

    public void setNote(int index, long note) {
        words[first + 2 * index + 1] = note;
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

    /** Returns a new request that consists of the words from index {@code firstWord} on. */
    public Request from(int firstWord) {
        return of(
                IntStream.range(firstWord, count)
                        .mapToObj(i -> Arrays.copyOfRange(data, offset(i), offset(i) + length(i)))
                        .toList());
    }

    /** Returns a copy, with the notes, that does not share the reader's buffer. */
    public Request copy() {
        Request copy =
                new Request(
                        Arrays.copyOfRange(data, start, start + size),
                        Arrays.copyOfRange(words, first, wordsEnd()));
        copy.size = size;
        copy.count = count;
        return copy;
    }
}
