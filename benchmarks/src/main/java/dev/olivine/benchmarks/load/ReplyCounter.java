package dev.olivine.benchmarks.load;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Counts the whole replies in a stream of RESP2 or RESP3, without keeping any of them.
 *
 * <p>Nesting needs no stack: a reply is whole when no value is owed, every value pays for one, and
 * an aggregate owes as many more as it has elements. The bytes may be cut anywhere.
 */
final class ReplyCounter {
    /** The first byte of the current line, or 0 between lines. */
    private byte type;

    private long number;
    private boolean negative;
    private long valuesOwed;
    private long bytesToSkip;
    private long emptyReplies;
    private final StringBuilder error = new StringBuilder();

    /**
     * Consumes the buffer, and returns how many replies ended in it. A push counts as a reply.
     *
     * @throws IOException at an error reply, even one inside an array
     */
    int count(ByteBuffer bytes) throws IOException {
        int replies = 0;
        int end = bytes.limit();
        for (int at = bytes.position(); at < end; ) {
            if (bytesToSkip > 0) {
                int step = (int) Math.min(bytesToSkip, end - at);
                at += step;
                bytesToSkip -= step;
            } else {
                at = readLine(bytes, at, end);
            }
            if (valuesOwed == 0 && bytesToSkip == 0 && type == 0) {
                replies++;
            }
        }
        bytes.position(end);
        return replies;
    }

    /** Returns how many replies were a null, or an aggregate with no elements. */
    long emptyReplies() {
        return emptyReplies;
    }

    /** Reads as much of one line as there is, and returns where it stopped. */
    private int readLine(ByteBuffer bytes, int from, int end) throws IOException {
        int at = from;
        if (type == 0) {
            type = bytes.get(at++);
            number = 0;
            negative = false;
        }
        while (at < end) {
            byte next = bytes.get(at++);
            if (next == '\n') {
                endLine();
                break;
            } else if (type == '-') {
                error.append((char) (next & 0xff));
            } else if (next == '-') {
                negative = true;
            } else if (next != '\r') {
                number = number * 10 + next - '0';
            }
        }
        return at;
    }

    private void endLine() throws IOException {
        boolean outermost = valuesOwed == 0;
        boolean empty = false;
        valuesOwed = Math.max(valuesOwed - 1, 0);
        switch (type) {
            case '$', '=' -> {
                bytesToSkip = negative ? 0 : number + 2;
                empty = negative;
            }
            case '*', '~', '>', '%' -> {
                valuesOwed += negative ? 0 : type == '%' ? 2 * number : number;
                empty = negative || number == 0;
            }
            case '_' -> empty = true;
            case '+', ':', ',', '#', '(' -> {}
            case '-' -> throw new IOException("error reply: " + error.toString().strip());
            default -> throw new IOException("a reply starts with the byte " + type);
        }
        emptyReplies += outermost && empty ? 1 : 0;
        type = 0;
    }
}
