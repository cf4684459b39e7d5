package dev.olivine.benchmarks.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Collects requests as RESP, and holds the values that a template's placeholders stand for. */
final class RequestWriter {
    private static final int TEXT_BYTES = 1 << 14;
    private static final int PASS_NUMBERS = 1_000_000;

    /** The seed is fixed, so that every server gets the same bytes. */
    final SplittableRandom random = new SplittableRandom(1);

    final int keys;
    int client;
    int key;
    int passNumber;
    int repetition;

    private final String letters;
    private byte[] bytes = new byte[1024];
    private int size;

    /** A word is collected here, because its length must be written first. */
    private final StringBuilder word = new StringBuilder();

    RequestWriter(int keys) {
        this.keys = keys;
        byte[] text = new byte[TEXT_BYTES];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) ('a' + random.nextInt(26));
        }
        letters = new String(text, ISO_8859_1);
    }

    void beginPass(int key) {
        this.key = key;
        passNumber = random.nextInt(PASS_NUMBERS);
    }

    void beginRequest(int words) {
        put("*" + words + "\r\n");
    }

    void append(String part) {
        word.append(part);
    }

    void appendNumber(long number, int minDigits) {
        String digits = Long.toString(number);
        word.repeat('0', Math.max(minDigits - digits.length(), 0)).append(digits);
    }

    void appendText(int length) {
        for (int left = length; left > 0; ) {
            int from = random.nextInt(TEXT_BYTES / 2);
            int step = Math.min(left, TEXT_BYTES / 2);
            word.append(letters, from, from + step);
            left -= step;
        }
    }

    void endWord() {
        put("$" + word.length() + "\r\n");
        put(word.append("\r\n").toString());
        word.setLength(0);
    }

    /** Returns what was written since the last call. It is good until the next write. */
    ByteBuffer take() {
        ByteBuffer taken = ByteBuffer.wrap(bytes, 0, size);
        size = 0;
        return taken;
    }

    private void put(String part) {
        if (size + part.length() > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (size + part.length()));
        }
        System.arraycopy(part.getBytes(ISO_8859_1), 0, bytes, size, part.length());
        size += part.length();
    }
}
