package dev.olivine.server.session;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.RespWriter;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeString;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.MemberCursor;

import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.Iterator;

/** A client's replies that are not yet sent. */
public final class Reply extends RespWriter {
    Reply(MemoryAllowance allowance) {
        super(allowance);
    }

    public void bulk(Bytes bytes) {
        bulk(bytes.array(), bytes.offset(), bytes.length());
    }

    public void bulk(Element element) {
        if (element.hasBytes()) {
            bulk(element.array(), element.offset(), element.length());
        } else {
            bulkDigits(element.integer());
        }
    }

    public void elementOrNil(@Nullable Element element) {
        if (element == null) {
            nil();
        } else {
            bulk(element);
        }
    }

    /** Writes an array of a list's elements, of which there are so many. */
    public void elements(int count, ListCursor elements) {
        array(count);
        while (elements.next()) {
            bulk(elements.element());
        }
    }

    /** Writes the name of each member, and returns how many there were. */
    public int names(MemberCursor members) {
        int count = 0;
        for (; members.next(); count++) {
            bulk(members.name());
        }
        return count;
    }

    public void bulkOrNil(@Nullable Bytes bytes) {
        if (bytes == null) {
            nil();
        } else {
            bulk(bytes);
        }
    }

    /** Writes an array of so many strings. */
    public void bulks(int count, Iterator<Bytes> strings) {
        array(count);
        while (strings.hasNext()) {
            bulk(strings.next());
        }
    }

    /** As {@link #valueOrNil}, but a key of another type is nil too. */
    public void stringOrNil(@Nullable Entry entry) {
        valueOrNil(entry != null && entry.isString() ? entry : null);
    }

    public void valueOrNil(@Nullable Entry entry) {
        if (entry == null) {
            nil();
        } else if (entry.body == null) {
            bulk(entry.value());
        } else {
            range(entry, 0, entry.length());
        }
    }

    /** Writes a string's bytes from one index up to another, without first joining its chunks. */
    public void range(Entry entry, int from, int to) {
        if (entry.body == null) {
            bulk(entry.range(from, to));
            return;
        }
        beginBulk(to - from);
        for (int at = from; at < to; ) {
            int restOfChunk = LargeString.CHUNK_BYTES - at % LargeString.CHUNK_BYTES;
            Bytes piece = entry.range(at, at + Math.min(to - at, restOfChunk));
            encoded(piece.array(), piece.offset(), piece.length());
            at += piece.length();
        }
        endBulk();
    }

    public void field(String name, String value) {
        bulk(name);
        bulk(value);
    }

    public void field(String name, long value) {
        bulk(name);
        integer(value);
    }

    public void statusSet(Collection<String> members) {
        set(members.size());
        members.forEach(this::status);
    }
}
