package dev.olivine.persistence.aof;

import dev.olivine.persistence.backlog.PositionMark;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.FileSource;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;

import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Walks the commands in a stretch of a file, and knows where its last whole unit ends. */
public final class CommandReader implements Closeable {
    private final InputStream in;
    private final Path file;
    private final long from;
    private final long to;
    private final long maxCommandBytes;
    private final RequestReader reader = RequestReader.forLog(this::noteAnnotation);
    private final byte[] mark = new byte[PositionMark.LINE_BYTES];
    private boolean hasCommands;
    private boolean endsWithMark;

    /** The offset of the MULTI of the open transaction, or -1. */
    private long multiAt = -1;

    public CommandReader(FileSource disk, Path file, long from, long to, long maxCommandBytes)
            throws IOException {
        this.in = new ProgressInput(disk, file, from, to);
        this.file = file;
        this.from = from;
        this.to = to;
        this.maxCommandBytes = maxCommandBytes;
    }

    /** Returns the next command other than MULTI and EXEC, or null after the last whole one. */
    public @Nullable Request next() throws IOException {
        try {
            while (true) {
                Request request = reader.next();
                if (request == null && reader.buffered() > maxCommandBytes) {
                    throw unreadable("the command there is damaged, or needs more memory");
                } else if (request == null) {
                    if (reader.fill(in) < 0) {
                        return null;
                    }
                } else if (request.is(0, "multi")) {
                    multiAt = unitOffset();
                } else if (request.is(0, "exec")) {
                    multiAt = -1;
                } else {
                    hasCommands = true;
                    endsWithMark = false;
                    return request;
                }
            }
        } catch (ProtocolException e) {
            throw unreadable(e.reply());
        }
    }

    /** Returns where data stands in the replication stream after the commands so far. */
    public StreamPosition positionAfter(StreamPosition before) {
        if (endsWithMark) {
            return PositionMark.readLine(mark);
        }
        return hasCommands ? StreamPosition.NONE : before;
    }

    /** Lets a replayer see the commands to come. */
    public void showAheadTo(Replayer replayer) {
        replayer.lookAheadIn(reader);
    }

    /** Returns the offset of the latest command. */
    public long offset() {
        return from + reader.requestOffset();
    }

    /** Returns the offset of the latest command, or of its MULTI if it is in a transaction. */
    long unitOffset() {
        return multiAt < 0 ? offset() : multiAt;
    }

    /** Returns the offset after the last whole unit, once {@link #next} has returned null. */
    long wholeLength() {
        return multiAt < 0 ? to - reader.buffered() : multiAt;
    }

    /**
     * Returns the error for the latest command. The cause may quote the file, so all but plain text
     * in it is masked.
     */
    public DataException unreadable(String cause) {
        return DataException.unreadable(file, offset(), cause.replaceAll("[^ -~]", "?"));
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private void noteAnnotation(byte[] bytes, int offset, int length) {
        if (PositionMark.isLine(bytes, offset, length)) {
            System.arraycopy(bytes, offset, mark, 0, length);
            endsWithMark = true;
        }
    }
}
