package dev.olivine.server.commands.sort;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.NeededValues;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.WrongTypeException;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.Member;

import org.jspecify.annotations.Nullable;

import java.util.function.Function;

/** Looks up the keys of one SORT. */
final class SortLookups {
    private final Call call;
    private final Function<Key, @Nullable Entry> finder;
    private long scratchBytes;
    private boolean readExpiringField;

    /**
     * Creates the lookups. {@code finder} decides whether they count as keyspace hits and misses.
     */
    SortLookups(Call call, Function<Key, @Nullable Entry> finder) {
        this.call = call;
        this.finder = finder;
    }

    /** Returns the list, set or sorted set to sort. A missing key is an empty list. */
    CollectionValue source(Key key) {
        Entry entry = finder.apply(key);
        if (entry == null) {
            return call.db().changing().list(key);
        } else if (entry.type() == ValueType.HASH) {
            throw new WrongTypeException();
        }
        return entry.collection();
    }

    /** Returns a pattern's value for an element, or null if it is missing or has the wrong type. */
    @Nullable Bytes value(SortPattern pattern, Bytes element) {
        return switch (pattern) {
            case SortPattern.Itself _ -> element;
            case SortPattern.Nothing _ -> null;
            case SortPattern.OtherKey other -> valueOfOther(other, element);
        };
    }

    /** Returns whether any {@link #value} so far came from a hash field that has a deadline. */
    boolean hasReadExpiringField() {
        return readExpiringField;
    }

    /** Asks the fetcher for the string that a pattern refers to, in case it is on disk. */
    void name(SortPattern pattern, Bytes element, NeededValues fetcher) {
        if (pattern instanceof SortPattern.OtherKey other && other.namesStrings()) {
            Entry entry = finder.apply(key(other, element));
            if (entry != null) {
                fetcher.need(entry);
            }
        }
    }

    private @Nullable Bytes valueOfOther(SortPattern.OtherKey pattern, Bytes element) {
        Key key = key(pattern, element);
        Entry entry = finder.apply(key);
        Bytes field = pattern.field();
        if (entry == null || entry.type() != (field == null ? ValueType.STRING : ValueType.HASH)) {
            return null;
        } else if (field == null) {
            spendOnScratch(entry.joinCost());
            return entry.value();
        }
        // Read through the database, so that an expired field is removed and the removal is logged.
        Member member = call.db().changing().hash(key).get(field);
        readExpiringField |= member != null && member.expires();
        return member == null ? null : member.value();
    }

    private Key key(SortPattern.OtherKey pattern, Bytes element) {
        long length = pattern.nameLength(element);
        if (length > Keyspace.MAX_ENTRY_BYTES) {
            throw CommandException.error("a pattern makes a name that is too long for a key");
        }
        spendOnScratch(length);
        return call.key(pattern.name(element));
    }

    /** Only one name or joined string is live at a time, so this charges for the longest. */
    private void spendOnScratch(long bytes) {
        if (bytes > scratchBytes) {
            call.memory().spend(bytes - scratchBytes);
            scratchBytes = bytes;
        }
    }
}
