package dev.olivine.server.commands.keys;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.collections.ScanCall;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.security.acl.SelectorCheck;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** The arguments of KEYRANGE. */
record KeyRangeQuery(
        KeyRange range, boolean descending, long limit, @Nullable String type, boolean withValues) {
    static KeyRangeQuery parse(Call call) {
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
                type = ScanCall.nextTypeName(call);
            } else if (call.accept("WITHVALUES")) {
                withValues = true;
            } else {
                throw CommandException.syntax();
            }
        }
        return new KeyRangeQuery(range, descending, limit, type, withValues);
    }

    /**
     * Reports to the ACL check the longest prefix that every key in the range must have. That is
     * either a PREFIX option or the common prefix of the two bounds.
     */
    static void checkKeys(Request request, SelectorCheck check) {
        Bytes min = keyIn(Arguments.word(request, 1));
        Bytes max = keyIn(Arguments.word(request, 2));
        int shared = 0;
        while (shared < Math.min(min.length(), max.length()) && min.at(shared) == max.at(shared)) {
            shared++;
        }
        Bytes longest = min.slice(0, shared);
        for (int index = 3; index + 1 < request.count(); index++) {
            if (request.is(index, "PREFIX")) {
                Bytes prefix = Arguments.word(request, ++index);
                longest = prefix.length() > longest.length() ? prefix : longest;
            } else if (request.is(index, "LIMIT") || request.is(index, "TYPE")) {
                index++;
            }
        }
        check.keysUnder(longest, SelectorCheck.READ);
    }

    /** Returns a bound without its first character, so "-" and "+" give an empty key. */
    private static Bytes keyIn(Bytes bound) {
        return bound.slice(Math.min(1, bound.length()), bound.length());
    }

    Iterator<Entry> run(List<Database> databases) {
        if (databases.size() == 1) {
            return matches(databases.getFirst()).iterator();
        }
        Comparator<Entry> ascending = Comparator.comparing(Entry::key);
        return databases.stream()
                .flatMap(this::matches)
                .sorted(descending ? ascending.reversed() : ascending)
                .limit(limit)
                .iterator();
    }

    private Stream<Entry> matches(Database db) {
        Spliterator<Entry> entries =
                Spliterators.spliteratorUnknownSize(
                        db.search().range(range, descending), Spliterator.ORDERED);
        return StreamSupport.stream(entries, false)
                .filter(entry -> type == null || type.equalsIgnoreCase(entry.typeName()))
                .limit(limit);
    }

    /** Parses a bound in ZRANGEBYLEX's syntax into the range of keys that it admits. */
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
