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
        } else if (entry.body instanceof LargeString string) {
            beginBulk(string.size());
            string.chunks()
                    .forEach(chunk -> encoded(chunk.array(), chunk.offset(), chunk.length()));
            endBulk();
        } else {
            bulk(entry.value());
        }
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
