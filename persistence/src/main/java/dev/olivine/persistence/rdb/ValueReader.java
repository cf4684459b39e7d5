package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;

import java.io.IOException;

/** Reads one value, in any form that a version of Redis or Valkey has given it. */
final class ValueReader {
    private static final int PIECE_BYTES = 256 * 1024;

    private final RdbInput in;
    private final boolean valkey;
    private final CollectionReader collections;

    ValueReader(RdbInput in, int version) {
        this.in = in;
        this.valkey = version == RdbDialect.VALKEY.version;
        this.collections = new CollectionReader(in, valkey);
    }

    /** Throws unless a code stands for a value. Whatever follows another code is not a key. */
    void checkIsValue(int code) throws UnreadableException {
        if (code > (valkey ? RdbFormat.HASH_WITH_DEADLINES : RdbFormat.ARRAY)) {
            throw unknown(code);
        }
    }

    void read(int code, ValueSink sink) throws IOException {
        checkIsValue(code);
        switch (code) {
            case RdbFormat.STRING -> readString(sink);
            case RdbFormat.STREAM_1,
                    RdbFormat.STREAM_2,
                    RdbFormat.STREAM_3,
                    RdbFormat.STREAM_4,
                    RdbFormat.STREAM_5 ->
                    new StreamReader(in, code, sink.stream()).read();
            case RdbFormat.MODULE -> sink.module(new ModuleReader(in));
            case RdbFormat.MODULE_PRERELEASE ->
                    throw unsupported(
                            new ModuleReader(in).description() + " in a form from before Redis 4");
            case RdbFormat.ARRAY -> throw unsupported("an array of Redis 8.8");
            default -> {
                if (!collections.read(code, sink)) {
                    throw unknown(code);
                }
            }
        }
        sink.end();
    }

    UnreadableException unsupported(String what) {
        return in.unsupported(what);
    }

    private void readString(ValueSink sink) throws IOException {
        Bytes start = in.startOfString(sink.takesPieces() ? PIECE_BYTES : Long.MAX_VALUE);
        sink.string(start, in.verbatimOffset());
        int at = start.length();
        for (Bytes piece = in.restOfString(PIECE_BYTES);
                piece != null;
                piece = in.restOfString(PIECE_BYTES)) {
            sink.piece(at, piece);
            at += piece.length();
        }
    }

    private UnreadableException unknown(int code) {
        return in.unreadable("it has a record of the unknown type " + code);
    }
}
