package dev.olivine.server.keys;

import dev.olivine.server.collections.Scan;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Database;
import dev.olivine.storage.Entry;
import dev.olivine.storage.KeyRange;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.StreamSupport;

/** The arguments of KEYRANGE. */
record RangeQuery(
        KeyRange range, boolean descending, long limit, @Nullable String type, boolean withValues) {
    static RangeQuery parse(Call call) {
        KeyRange range = bound(call.nextBytes(), true).and(bound(call.nextBytes(), false));
        boolean descending = false;
        long limit = Long.MAX_VALUE;
        String type = null;
        boolean withValues = false;
        while (call.hasNext()) {
            if (call.accept("PREFIX")) {
                range = range.and(KeyRange.startingWith(call.nextBytes()));
            } else if (call.accept("REV")) {
                descending = true;
            } else if (call.accept("LIMIT")) {
                limit = call.nextLong();
                if (limit < 0) {
                    throw CommandException.error("LIMIT can't be negative");
                }
            } else if (call.accept("TYPE")) {
                type = Scan.nextTypeName(call);
            } else if (call.accept("WITHVALUES")) {
                withValues = true;
            } else {
                throw CommandException.syntax();
            }
        }
        return new RangeQuery(range, descending, limit, type, withValues);
    }

    Iterator<Entry> run(Database db) {
        Spliterator<Entry> entries =
                Spliterators.spliteratorUnknownSize(
                        db.search().range(range, descending), Spliterator.ORDERED);
        return StreamSupport.stream(entries, false)
                .filter(entry -> type == null || type.equals(entry.type().label()))
                .limit(limit)
                .iterator();
    }

    /** The keys that a bound lets through, written as for ZRANGEBYLEX. */
    private static KeyRange bound(Bytes text, boolean lower) {
        int kind = text.length() == 0 ? 0 : text.at(0);
        if ((kind == '-' || kind == '+') && text.length() == 1) {
            return (kind == '-') == lower ? KeyRange.ALL : KeyRange.NONE;
        } else if (kind != '[' && kind != '(') {
            throw CommandException.error("min or max not valid string range item");
        }
        Bytes key = text.slice(1, text.length());
        if (kind == '[') {
            return lower ? KeyRange.atLeast(key) : KeyRange.atMost(key);
        }
        return lower ? KeyRange.above(key) : KeyRange.below(key);
    }
}
