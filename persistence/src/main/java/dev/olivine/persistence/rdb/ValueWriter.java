package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.HashValue;
import dev.olivine.storage.ListValue;
import dev.olivine.storage.Member;
import dev.olivine.storage.Members;
import dev.olivine.storage.SetValue;
import dev.olivine.storage.SortedSetValue;
import dev.olivine.storage.Type;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Iterator;

/** Writes one value. Collections take their plainest forms, which need no buffer. */
final class ValueWriter {
    private final RdbOutput out;
    private final Dialect dialect;

    /** The common dialect leaves the deadlines of fields out. */
    ValueWriter(RdbOutput out, Dialect dialect) {
        this.out = out;
        this.dialect = dialect;
    }

    /** Writes the code of the value's form, then the key if one is given, then the value. */
    void write(Entry entry, @Nullable Bytes key) throws IOException {
        if (entry.isString()) {
            begin(Rdb.STRING, key);
            out.string(entry.value());
            return;
        } else if (entry.type() == Type.STREAM) {
            begin(Rdb.STREAM_3, key);
            new StreamWriter(out).write(entry.stream());
            return;
        }
        switch (entry.collection()) {
            case ListValue list -> {
                begin(Rdb.LIST, key);
                out.length(list.size());
                for (Iterator<Bytes> all = list.range(0, list.size(), false); all.hasNext(); ) {
                    out.string(all.next());
                }
            }
            case SetValue set -> members(Rdb.SET, key, set);
            case SortedSetValue set -> members(Rdb.SORTED_SET, key, set);
            case HashValue hash -> {
                if (!hash.hasDeadlines() || dialect == Dialect.COMMON) {
                    members(Rdb.HASH, key, hash);
                } else if (dialect == Dialect.VALKEY) {
                    members(Rdb.HASH_WITH_DEADLINES, key, hash);
                } else {
                    timedHash(key, hash);
                }
            }
        }
    }

    private void begin(int code, @Nullable Bytes key) throws IOException {
        out.unsignedByte(code);
        if (key != null) {
            out.string(key);
        }
    }

    private void members(int code, @Nullable Bytes key, Members members) throws IOException {
        begin(code, key);
        out.length(members.size());
        for (Member member : members) {
            out.string(member.name());
            if (code == Rdb.SORTED_SET) {
                out.littleEndian(Double.doubleToRawLongBits(member.score()));
            } else if (code != Rdb.SET) {
                out.string(member.value());
            }
            if (code == Rdb.HASH_WITH_DEADLINES) {
                out.littleEndian(member.deadline());
            }
        }
    }

    private void timedHash(@Nullable Bytes key, HashValue hash) throws IOException {
        long earliest = Long.MAX_VALUE;
        for (Member field : hash) {
            earliest = field.expires() ? Math.min(earliest, field.deadline()) : earliest;
        }
        begin(Rdb.TIMED_HASH, key);
        out.littleEndian(earliest);
        out.length(hash.size());
        for (Member field : hash) {
            out.length(field.expires() ? field.deadline() - earliest + 1 : 0);
            out.string(field.name());
            out.string(field.value());
        }
    }
}
