package dev.olivine.server.replication.primary;

/**
 * The word of a command that a {@link CommandScanner} has just passed. Only its last bytes are
 * kept: they are the whole of a name, an option or a count, and the footer of a payload.
 */
final class ScannedWord {
    static final int MAX_KEPT_BYTES = 32;
    static final int LINE_END_BYTES = 2;

    /** A payload ends with its version in two bytes and a checksum in eight. */
    private static final int FOOTER_BYTES = 10;

    private byte[] end = new byte[MAX_KEPT_BYTES + LINE_END_BYTES];
    private byte[] previousEnd = new byte[end.length];
    private long length;
    private long previousLength;
    private int firstByte;
    private int index;
    private long wordsInCommand;

    void beginCommand(long words) {
        wordsInCommand = words;
        index = -1;
    }

    void begin(long wordLength) {
        byte[] spare = previousEnd;
        previousEnd = end;
        end = spare;
        previousLength = length;
        length = wordLength;
        index++;
    }

    /**
     * Takes some bytes of the word and its line end, after which {@code left} are still to come.
     */
    void add(byte[] piece, int at, int count, long left) {
        if (count + left == length + LINE_END_BYTES) {
            firstByte = piece[at];
        }
        int kept = (int) Math.min(count, end.length - left);
        if (left < end.length) {
            System.arraycopy(piece, at + count - kept, end, end.length - (int) left - kept, kept);
        }
    }

    /** Returns its place in the command, where the name has 0. */
    int index() {
        return index;
    }

    long wordsAfter() {
        return wordsInCommand - index - 1;
    }

    /** Compares it with a word in lower case, whatever its own case. */
    boolean is(String word) {
        return matches(end, length, word);
    }

    boolean follows(String word) {
        return matches(previousEnd, previousLength, word);
    }

    /** Returns the number that its first digits make, or -1 if it begins with none. */
    long leadingNumber() {
        long number = -1;
        int at = (int) (length > MAX_KEPT_BYTES ? MAX_KEPT_BYTES : MAX_KEPT_BYTES - length);
        for (; at < MAX_KEPT_BYTES && end[at] >= '0' && end[at] <= '9'; at++) {
            number = 10L * Math.clamp(number, 0, Integer.MAX_VALUE) + end[at] - '0';
        }
        return number;
    }

    /** Returns whether it could be the ID of a stream's entry, which no option could. */
    boolean endsInDigit() {
        return length > 0 && Character.isDigit(end[MAX_KEPT_BYTES - 1]);
    }

    /** Returns the RDB type of its value, given that it is a payload. */
    int payloadType() {
        return firstByte;
    }

    /** Returns its RDB version, given that it is a payload. */
    int payloadVersion() {
        return length < FOOTER_BYTES ? 0 : Byte.toUnsignedInt(end[MAX_KEPT_BYTES - FOOTER_BYTES]);
    }

    private static boolean matches(byte[] end, long length, String word) {
        boolean same = word.length() == length;
        for (int i = 0; same && i < length; i++) {
            same = Character.toLowerCase(end[MAX_KEPT_BYTES - word.length() + i]) == word.charAt(i);
        }
        return same;
    }
}
