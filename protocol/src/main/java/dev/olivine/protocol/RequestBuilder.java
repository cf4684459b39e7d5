package dev.olivine.protocol;

/**
 * Builds a request's RESP encoding in one array, into which the caller copies each word directly.
 */
public final class RequestBuilder {
    private final byte[] data;
    private final long[] bounds;
    private int words;
    private int at;

    /**
     * Starts a request of {@code count} words. {@code wordBytes} is the sum of their {@link
     * #sizeOf}.
     */
    public RequestBuilder(int count, int wordBytes) {
        data = new byte[Math.addExact(lineBytes(count), wordBytes)];
        bounds = new long[2 * count];
        putLine('*', count);
    }

    /** Returns the encoded size of a word of this length. */
    public static int sizeOf(int length) {
        return Math.addExact(lineBytes(length) + 2, length);
    }

    public byte[] data() {
        return data;
    }

    /** Adds a word, and returns where in {@link #data} its bytes must be put. */
    public int add(int length) {
        putLine('$', length);
        int offset = at;
        bounds[2 * words++] = Request.bounds(offset, length);
        endLine(offset + length);
        return offset;
    }

    public void add(byte[] word) {
        System.arraycopy(word, 0, data, add(word.length), word.length);
    }

    public Request build() {
        Request request = new Request(data, bounds);
        request.setView(0, at, 0, words);
        return request;
    }

    private static int lineBytes(int number) {
        return Integers.length(number) + 3;
    }

    private void putLine(char type, int number) {
        data[at] = (byte) type;
        endLine(Integers.write(number, data, at + 1));
    }

    private void endLine(int end) {
        data[end] = '\r';
        data[end + 1] = '\n';
        at = end + 2;
    }
}
