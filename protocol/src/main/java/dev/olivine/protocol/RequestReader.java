package dev.olivine.protocol;

import static dev.olivine.protocol.ProtocolException.malformed;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;

/**
 * Parses RESP requests in place from one buffer. It is not thread-safe.
 *
 * <p>Parsing ({@link #next}) and reading ({@link #fill}) are separate calls, so the caller knows
 * when it is about to block and can flush its replies first. Parsing resumes where it ran out of
 * bytes, so a request that arrives in many pieces still takes linear time.
 *
 * <p>Whole requests are split into words a {@link RequestBatch} at a time, so that the caller can
 * {@linkplain #peekAfter peek} at those to come and prefetch their keys.
 *
 * <p>The buffer grows only when received bytes fill it, never because of a declared length, so a
 * client cannot claim memory without sending data. Growth is charged to a {@link MemoryAllowance},
 * and may wait for that to have room.
 */
public final class RequestReader {
    /** The longest inline command or length line. */
    private static final int MAX_LINE_BYTES = 64 * 1024;

    private static final int MAX_WORDS_BEFORE_AUTH = 10;
    private static final int MAX_BULK_BYTES_BEFORE_AUTH = 16 * 1024;
    private static final int MAX_BUFFER_BYTES = Integer.MAX_VALUE - 16;
    private static final int INITIAL_BYTES = 512;
    private static final int INITIAL_WORDS = 8;

    /**
     * The size to which pipelining may grow the buffer, and the most that is kept between requests.
     */
    private static final int WORKING_BYTES = 128 * 1024;

    private static final int LARGE_VALUE_BYTES = 32 * 1024;

    private static final int WORKING_WORDS = 1024;

    /** While memory is plentiful, a buffer for a large value grows by up to this factor at once. */
    private static final int MAX_GROWTH = 16;

    /** Each byte of a request is charged twice, because the log briefly holds a copy. */
    private static final int COST_PER_BYTE = 2;

    /** The charge for each word, which covers its bounds and the objects that a command creates. */
    private static final int COST_PER_WORD = 64;

    private static final long INCOMPLETE = Long.MIN_VALUE;

    private final RequestLimits limits;
    private final MemoryAllowance allowance;

    /** Null unless it reads a log. */
    private final @Nullable AnnotationListener annotations;

    private byte[] buffer = new byte[INITIAL_BYTES];

    /** Holds the records of a batch, or the words of a request that is parsed by itself. */
    private long[] bounds = new long[2 * INITIAL_WORDS];

    private final Request request = new Request(buffer, bounds);
    private final Request peeked = new Request(buffer, bounds);

    // bounds[nextRecord, batchEnd) are the records of the requests that are parsed ahead.
    private int nextRecord;
    private int batchEnd;
    private int batches;

    // buffer[start, cursor) is the parsed part of the current request; [cursor, end) is the rest.
    private int start;
    private int cursor;
    private int end;

    /** How many bytes after the cursor have already been searched for a newline. */
    private int searched;

    private int wordsExpected;
    private int wordsRead;
    private int bulkLength = -1;
    private long streamOffset;
    private long requestOffset;

    /** The offset of the latest request that has asked for room. */
    private long askedAtOffset = -1;

    private RequestReader(
            RequestLimits limits,
            MemoryAllowance allowance,
            @Nullable AnnotationListener annotations) {
        this.limits = limits;
        this.allowance = allowance;
        this.annotations = annotations;
    }

    /** Returns a reader for a client, which may also send inline commands. */
    public static RequestReader forClient(RequestLimits limits, MemoryAllowance allowance) {
        return new RequestReader(limits, allowance, null);
    }

    /** Returns a reader for an append-only file, which skips lines that start with '#'. */
    public static RequestReader forLog() {
        return forLog((_, _, _) -> {});
    }

    /** Returns a reader for an append-only file, which reports those lines in their turn. */
    public static RequestReader forLog(AnnotationListener annotations) {
        return new RequestReader(RequestLimits.NONE, MemoryAllowance.UNLIMITED, annotations);
    }

    static Request decode(byte[] encoding) {
        RequestReader reader = forLog();
        reader.buffer = encoding;
        reader.end = encoding.length;
        try {
            Request request = reader.next();
            if (request == null) {
                throw new IllegalArgumentException("the request is cut short");
            }
            return request;
        } catch (ProtocolException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Returns the next whole request, or null if {@link #fill} must bring more bytes first. */
    public @Nullable Request next() throws ProtocolException {
        if (nextRecord == batchEnd && !parseBatch()) {
            return nextAlone();
        }
        RequestBatch.show(bounds, nextRecord, request);
        if (mayPassLimits(request)) {
            batchEnd = nextRecord;
            return nextAlone();
        }
        nextRecord = request.wordsEnd();
        requestOffset = streamOffset + start;
        start += request.size();
        cursor = start;
        return request;
    }

    /**
     * Returns the next request without consuming it, or null if it is not part of a batch. It is
     * good until the next call.
     */
    public @Nullable Request peek() {
        if (nextRecord == batchEnd && !parseBatch()) {
            return null;
        }
        RequestBatch.show(bounds, nextRecord, peeked);
        return peeked;
    }

    /**
     * Returns the request that follows one of the current batch, without consuming it, or null
     * after the last. It is good until the next call.
     */
    public @Nullable Request peekAfter(Request previous) {
        if (previous.wordsEnd() >= batchEnd || nextRecord == batchEnd) {
            return null;
        }
        RequestBatch.show(bounds, previous.wordsEnd(), peeked);
        return peeked;
    }

    /**
     * Returns about how many words are left in the current batch. Unless that is 0, {@link #next}
     * will not wait for memory.
     */
    public int wordsAhead() {
        return (batchEnd - nextRecord) / 2;
    }

    /** Returns a number that changes with each batch. A request that is parsed alone is one too. */
    public int batchNumber() {
        return batches;
    }

    private boolean parseBatch() {
        if (wordsExpected > 0 || searched > 0 || start == end) {
            return false;
        }
        if (batchEnd > bounds.length / 2
                && bounds.length < 2 * WORKING_WORDS
                && allowance.mayKeep(2 * boundsCost())
                && allowance.reserve(boundsCost())) {
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        request.setArrays(buffer, bounds);
        peeked.setArrays(buffer, bounds);
        nextRecord = 0;
        batchEnd = RequestBatch.parse(buffer, start, end, bounds);
        batches++;
        return batchEnd > 0;
    }

    /** The limits are those at a request's turn, since the one before it may have changed them. */
    private boolean mayPassLimits(Request parsed) {
        return (parsed.count() > MAX_WORDS_BEFORE_AUTH
                        || parsed.size() > MAX_BULK_BYTES_BEFORE_AUTH)
                && (!limits.authenticated() || parsed.size() > limits.maxBulkBytes());
    }

    /** Parses one request of any kind, from where the last call ran out of bytes. */
    private @Nullable Request nextAlone() throws ProtocolException {
        batches++;
        while (wordsExpected == 0) {
            if (cursor == end) {
                return null;
            }
            requestOffset = streamOffset + start;
            if (buffer[cursor] == '*') {
                if (!readWordCount()) {
                    return null;
                }
            } else {
                List<byte[]> words = readInline();
                if (words == null) {
                    return null;
                } else if (!words.isEmpty()) {
                    return Request.of(words);
                }
            }
        }
        while (wordsRead < wordsExpected) {
            if (!readWord()) {
                return null;
            }
        }
        request.setArrays(buffer, bounds);
        request.setView(start, cursor - start, 0, wordsRead);
        start = cursor;
        wordsExpected = 0;
        wordsRead = 0;
        return request;
    }

    /** Reads once from a stream, and returns the number of bytes, or -1 at its end. */
    public int fill(InputStream in) throws IOException, ProtocolException {
        makeRoom();
        long room = (long) buffer.length - end;
        if (isInLargeValue()) {
            // Whatever is read beyond it must later be moved to the buffer's start.
            room = Math.min(room, (long) cursor + bulkLength + INITIAL_BYTES - end);
        }
        int count = in.read(buffer, end, (int) room);
        end += Math.max(count, 0);
        return count;
    }

    /**
     * Returns whether the buffer has grown for a large request, and others may need that memory.
     */
    public boolean holdsScarceMemory() {
        return buffer.length > WORKING_BYTES
                && start > 0
                && isOversized(end - start)
                && !allowance.isPlentiful();
    }

    /** Gives {@linkplain #holdsScarceMemory such memory} back. Earlier requests become invalid. */
    public void releaseScarceMemory() {
        if (holdsScarceMemory()) {
            nextRecord = batchEnd;
            shrink(end - start);
        }
    }

    /**
     * Returns a reader that peeks at the unconsumed requests. It shares the buffer: never fill it.
     */
    public RequestReader peekingReader() {
        RequestReader ahead = forClient(RequestLimits.NONE, MemoryAllowance.UNLIMITED);
        ahead.buffer = buffer;
        ahead.start = start;
        ahead.cursor = start;
        ahead.end = start + Math.min(end - start, WORKING_BYTES);
        return ahead;
    }

    /** Returns the number of bytes received but not yet returned as a request. */
    public int buffered() {
        return end - start;
    }

    public int capacity() {
        return buffer.length;
    }

    /** Returns the offset in the stream at which the latest request began. */
    public long requestOffset() {
        return requestOffset;
    }

    private boolean readWordCount() throws ProtocolException {
        long count = readLength("too big mbulk count string", "invalid multibulk length");
        if (count == INCOMPLETE) {
            return false;
        } else if (count > Integer.MAX_VALUE) {
            throw malformed("invalid multibulk length");
        } else if (count > MAX_WORDS_BEFORE_AUTH && !limits.authenticated()) {
            throw malformed("unauthenticated multibulk length");
        } else if (count > 0) {
            wordsExpected = (int) count;
        } else {
            start = cursor;
        }
        return true;
    }

    private boolean readWord() throws ProtocolException {
        if (bulkLength < 0 && !readBulkLength()) {
            return false;
        }
        if (end - cursor - 2 < bulkLength) {
            return false;
        }
        int after = cursor + bulkLength;
        if (buffer[after] != '\r' || buffer[after + 1] != '\n') {
            throw malformed("invalid CRLF in request");
        }
        if (2 * wordsRead == bounds.length) {
            awaitRoom(boundsCost());
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        bounds[2 * wordsRead] = Request.bounds(cursor - start, bulkLength);
        bounds[2 * wordsRead + 1] = 0;
        wordsRead++;
        cursor = after + 2;
        bulkLength = -1;
        return true;
    }

    /** Returns what doubling {@link #bounds} is charged. */
    private long boundsCost() {
        return (long) bounds.length / 2 * COST_PER_WORD;
    }

    private boolean readBulkLength() throws ProtocolException {
        if (cursor == end) {
            return false;
        } else if (buffer[cursor] != '$') {
            throw malformed("expected '$', got '" + (char) (buffer[cursor] & 0xFF) + "'");
        }
        long length = readLength("too big bulk count string", "invalid bulk length");
        if (length == INCOMPLETE) {
            return false;
        } else if (length < 0 || length > MAX_BULK_BYTES_BEFORE_AUTH) {
            checkBulkLength(length);
        }
        bulkLength = (int) length;
        return true;
    }

    private void checkBulkLength(long length) throws ProtocolException {
        if (length < 0 || length > Math.min(limits.maxBulkBytes(), MAX_BUFFER_BYTES)) {
            throw malformed("invalid bulk length");
        } else if (!limits.authenticated()) {
            throw malformed("unauthenticated bulk length");
        }
    }

    /** Reads the number on a line such as {@code $12}. */
    private long readLength(String tooLong, String invalid) throws ProtocolException {
        int newline = findNewline(tooLong);
        if (newline < 0) {
            return INCOMPLETE;
        } else if (buffer[newline - 1] != '\r') {
            throw malformed("invalid CRLF in request");
        }
        try {
            long length = Integers.parse(buffer, cursor + 1, newline - cursor - 2);
            cursor = newline + 1;
            return Math.max(length, -1);
        } catch (NumberFormatException e) {
            throw malformed(invalid);
        }
    }

    private @Nullable List<byte[]> readInline() throws ProtocolException {
        if (annotations != null && buffer[cursor] != '#') {
            throw malformed("expected a command or an annotation");
        }
        int newline = findNewline("too big inline request");
        if (newline < 0) {
            return null;
        }
        if (annotations != null) {
            annotations.accept(buffer, cursor, newline + 1 - cursor);
        }
        List<byte[]> words =
                annotations != null ? List.of() : InlineSyntax.split(buffer, cursor, newline);
        cursor = newline + 1;
        start = cursor;
        return words;
    }

    private int findNewline(String tooLong) throws ProtocolException {
        int length = Math.min(end - cursor, MAX_LINE_BYTES + 1);
        for (int i = searched; i < length; i++) {
            if (buffer[cursor + i] == '\n') {
                searched = 0;
                return cursor + i;
            }
        }
        if (length > MAX_LINE_BYTES) {
            throw malformed(tooLong);
        }
        searched = length;
        return -1;
    }

    private void makeRoom() throws ProtocolException {
        nextRecord = batchEnd; // The bytes may move, so what was parsed ahead is parsed again.
        int pending = end - start;
        if (wordsExpected == 0
                && bounds.length > 2 * INITIAL_WORDS
                && (bounds.length > 2 * WORKING_WORDS || !allowance.mayKeep(boundsCost()))) {
            allowance.release((long) (bounds.length / 2 - INITIAL_WORDS) * COST_PER_WORD);
            bounds = new long[2 * INITIAL_WORDS];
            forgetOldArrays();
        }
        if (pending == buffer.length) {
            growForRequest();
        } else if (start > 0 && isOversized(pending)) {
            shrink(pending);
        } else if (end == buffer.length
                && buffer.length < WORKING_BYTES
                && allowance.mayKeep(2L * buffer.length)
                && allowance.reserve((long) buffer.length * COST_PER_BYTE)) {
            moveTo(allowance.newBuffer(2 * buffer.length));
        } else if (start > 0) {
            moveTo(buffer);
        }
    }

    private void shrink(int pending) {
        boolean isSmall = pending == 0 || (pending < INITIAL_BYTES && !allowance.isPlentiful());
        int size = isSmall ? INITIAL_BYTES : WORKING_BYTES;
        allowance.release((long) (buffer.length - size) * COST_PER_BYTE);
        moveTo(allowance.newBuffer(size));
    }

    private boolean isOversized(int pending) {
        if (buffer.length > WORKING_BYTES) {
            return pending <= WORKING_BYTES / 2 && !(isInLargeValue() && allowance.isPlentiful());
        }
        return pending < INITIAL_BYTES
                && buffer.length > INITIAL_BYTES
                && !allowance.mayKeep(buffer.length);
    }

    private boolean isInLargeValue() {
        return bulkLength > LARGE_VALUE_BYTES;
    }

    private void growForRequest() throws ProtocolException {
        long limit = Math.min(limits.maxRequestBytes(), MAX_BUFFER_BYTES);
        if (buffer.length >= limit) {
            throw malformed("request is larger than client-query-buffer-limit");
        }
        long size = 2L * buffer.length;
        long valueEnd = (long) cursor + bulkLength + INITIAL_BYTES;
        if (isInLargeValue()
                && valueEnd <= MemoryAllowance.MAX_RECYCLED_BYTES
                && allowance.isPlentiful()) {
            size =
                    Math.clamp(
                            2 * Long.highestOneBit(valueEnd - 1),
                            size,
                            (long) MAX_GROWTH * buffer.length);
        } else if (isInLargeValue() && wordsExpected - wordsRead <= 4) {
            // A large value is near the end of the request, and doubling could waste as much again.
            size = Math.min(size, valueEnd);
        }
        size = Math.min(size, limit);
        awaitRoom((size - buffer.length) * COST_PER_BYTE);
        moveTo(allowance.newBuffer((int) size));
    }

    /**
     * Reserves memory for the request being read, whose later words are taken to be like its first.
     */
    private void awaitRoom(long bytes) throws ProtocolException {
        double knownBytes = (double) cursor - start + Math.max(bulkLength, 0) + INITIAL_BYTES;
        double expectedBytes = knownBytes * Math.max(wordsExpected, 1) / (wordsRead + 1);
        double expectedCost =
                Math.max(expectedBytes - buffer.length, 0) * COST_PER_BYTE
                        + (double) Math.max(wordsExpected - bounds.length / 2, 0) * COST_PER_WORD;
        long expected = Math.max(bytes, (long) expectedCost);
        boolean hasAsked = askedAtOffset == requestOffset;
        askedAtOffset = requestOffset;
        boolean granted =
                hasAsked
                        ? allowance.awaitMoreRoom(bytes, expected)
                        : allowance.awaitRoom(bytes, expected);
        if (!granted) {
            throw ProtocolException.outOfMemory();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void moveTo(byte[] target) {
        System.arraycopy(buffer, start, target, 0, end - start);
        if (target != buffer) {
            allowance.recycle(buffer);
            buffer = target;
            forgetOldArrays();
        }
        streamOffset += start;
        cursor -= start;
        end -= start;
        start = 0;
    }

    private void forgetOldArrays() {
        request.setArrays(buffer, bounds);
        request.setView(0, 0, 0, 0);
        peeked.setArrays(buffer, bounds);
    }
}
