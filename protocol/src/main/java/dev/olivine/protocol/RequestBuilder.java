package dev.olivine.protocol;

/** Builds requests' RESP encoding in one array, into which the caller copies each word directly. */
public final class RequestBuilder {
    private final byte[] data;
    private final long[] bounds;
    private final Request request;
    private int words;
    private int start;
    private int at;

    /**
     * Starts a request of {@code count} words. {@code wordBytes} is the sum of their {@link
     * #sizeOf}.
     */
    public RequestBuilder(int count, int wordBytes) {
        data = new byte[Math.addExact(lineBytes(count), wordBytes)];
        bounds = new long[2 * count];
        request = new Request(data, bounds);
        putLine('*', count);
    }

    /** Returns the encoded size of a word of this length. */
    public static int sizeOf(int length) {
        return Math.addExact(lineBytes(length) + 2, length);
    }

    /**
     * Starts another request after those so far, or returns false if there is no room. Their bytes
     * stay as they are, but {@link #build} returns the same object each time.
     */
    public boolean tryStartNext(int count, int wordBytes) {
        if (count > bounds.length / 2 || wordBytes > data.length - at - lineBytes(count)) {
            return false;
        }
        words = 0;
        start = at;
        putLine('*', count);
        return true;
    }

    /** Lets the next request overwrite those so far. */
    public void clear() {
        at = 0;
    }

    public byte[] data() {
        return data;
    }

    public void add(byte[] word) {
        System.arraycopy(word, 0, data, add(word.length), word.length);
    }

    /** Adds a number's digits. */
    public void addDigits(long number) {
        var _ = Integers.write(number, data, add(Integers.length(number)));
    }

    public Request build() {
        request.setView(start, at - start, 0, words);
        return request;
    }

    /** Adds a word, and returns where in {@link #data} its bytes must be put. */
    public int add(int length) {
        putLine('$', length);
        int offset = at;
        bounds[2 * words] = Request.bounds(offset - start, length);
        bounds[2 * words + 1] = 0;
        words++;
        endLine(offset + length);
        return offset;
    }

    private static int lineBytes(int number) {
        return number < 10 ? 4 : number < 100 ? 5 : Integers.length(number) + 3;
    }

    private void putLine(char type, int number) {
        int first = at + 1;
        data[at] = (byte) type;
        if (number < 10) {
            data[first] = (byte) ('0' + number);
            endLine(first + 1);
        } else if (number < 100) {
            data[first] = (byte) ('0' + number / 10);
            data[first + 1] = (byte) ('0' + number % 10);
            endLine(first + 2);
        } else {
            endLine(Integers.write(number, data, first));
        }
    }

    private void endLine(int end) {
        data[end] = '\r';
        data[end + 1] = '\n';
        at = end + 2;
    }
}
