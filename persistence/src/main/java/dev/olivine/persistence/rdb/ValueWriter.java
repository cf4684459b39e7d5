package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

import java.io.IOException;

/** Writes one value. Collections take their plainest forms, which need no buffer. */
final class ValueWriter {
    private final RdbOutput out;
    private final RdbDialect dialect;

    /** The common dialect leaves the deadlines of fields out. */
    ValueWriter(RdbOutput out, RdbDialect dialect) {
        this.out = out;
        this.dialect = dialect;
    }

    /** Writes the code of the value's form, then the key if one is given, then the value. */
    void write(Entry entry, @Nullable Bytes key) throws IOException {
        if (entry.isString()) {
            begin(RdbFormat.STRING, key);
            out.length(entry.length());
            for (Bytes chunk : entry.chunks()) {
                out.bytes(chunk);
            }
            return;
        } else if (entry.type() == ValueType.STREAM) {
            StreamWriter writer = new StreamWriter(out, entry.stream());
            begin(writer.code(), key);
            writer.write();
            return;
        } else if (entry.type() == ValueType.MODULE) {
            begin(RdbFormat.MODULE, key);
            new ModuleWriter(out).write(entry.module());
            return;
        }
        switch (entry.collection()) {
            case ListValue list -> {
                begin(RdbFormat.LIST, key);
                out.length(list.size());
                for (ListCursor all = list.cursor(0, list.size(), false); all.next(); ) {
                    out.string(all.element());
                }
            }
            case SetValue set -> members(RdbFormat.SET, key, set);
            case SortedSetValue set -> members(RdbFormat.SORTED_SET, key, set);
            case HashValue hash -> {
                if (!hash.hasDeadlines() || dialect == RdbDialect.COMMON) {
                    members(RdbFormat.HASH, key, hash);
                } else if (dialect == RdbDialect.VALKEY) {
                    members(RdbFormat.HASH_WITH_DEADLINES, key, hash);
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

    private void members(int code, @Nullable Bytes key, MemberCollection members)
            throws IOException {
        begin(code, key);
        out.length(members.size());
        for (MemberCursor member = members.cursor(); member.next(); ) {
            out.string(member.name());
            if (code == RdbFormat.SORTED_SET) {
                out.littleEndian(Double.doubleToRawLongBits(member.score()));
            } else if (code != RdbFormat.SET) {
                out.string(member.value());
            }
            if (code == RdbFormat.HASH_WITH_DEADLINES) {
                out.littleEndian(member.deadline());
            }
        }
    }

    private void timedHash(@Nullable Bytes key, HashValue hash) throws IOException {
        // This dialect is written only for Redis, which takes a later deadline for damage.
        long latest = dialect == RdbDialect.REDIS ? FieldDeadlines.LATEST_IN_REDIS : Long.MAX_VALUE;
        long earliest = latest;
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            earliest =
                    field.deadline() != Entry.NO_DEADLINE
                            ? Math.min(earliest, field.deadline())
                            : earliest;
        }
        begin(RdbFormat.TIMED_HASH, key);
        out.littleEndian(earliest);
        out.length(hash.size());
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            long deadline = Math.min(field.deadline(), latest);
            out.length(deadline != Entry.NO_DEADLINE ? deadline - earliest + 1 : 0);
            out.string(field.name());
            out.string(field.value());
        }
    }
}
