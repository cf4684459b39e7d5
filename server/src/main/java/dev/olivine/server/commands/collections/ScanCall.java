package dev.olivine.server.commands.collections;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;

import org.jspecify.annotations.Nullable;

import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Parses the options of one SCAN, HSCAN, SSCAN or ZSCAN, and builds its reply. */
public final class ScanCall {
    private static final int DEFAULT_COUNT = 10;
    private static final Bytes EVERYTHING = Bytes.of("*");

    private final Reply reply;
    private Bytes pattern = EVERYTHING;
    private long count = DEFAULT_COUNT;
    private @Nullable String typeName;
    private boolean withValues;
    private int found;

    /** Reads the options. {@code of} is the type of collection scanned, or null for SCAN itself. */
    public ScanCall(Call call, @Nullable ValueType of) {
        reply = call.reply();
        withValues = of == ValueType.HASH || of == ValueType.SORTED_SET;
        while (call.hasNext()) {
            if (call.accept("MATCH")) {
                pattern = call.nextBytes();
            } else if (call.accept("COUNT")) {
                count = call.nextLong();
                if (count < 1) {
                    throw CommandException.syntax();
                }
            } else if (of == null && call.accept("TYPE")) {
                typeName = nextTypeName(call);
            } else if (call.accept("NOVALUES")) {
                leaveValuesOut(of == ValueType.HASH, "NOVALUES option can only be used in HSCAN");
            } else if (call.accept("NOSCORES")) {
                leaveValuesOut(
                        of == ValueType.SORTED_SET, "NOSCORES option can only be used in ZSCAN");
            } else {
                throw CommandException.syntax();
            }
        }
    }

    /** Runs HSCAN, SSCAN or ZSCAN. */
    public static void members(Call call, ValueType type, Function<Key, MemberCollection> lookup) {
        Key key = call.nextKey();
        long cursor = nextCursor(call);
        MemberCollection members = lookup.apply(key);
        if (members.isEmpty()) {
            call.seek(call.request().count()); // Valkey ignores the options in this case.
        }
        ScanCall scan = new ScanCall(call, type);
        scan.reply(() -> members.scan(cursor, scan.count, member -> scan.offer(member, type)));
    }

    public static long nextCursor(Call call) {
        String text = call.nextText().stripLeading();
        try {
            return Long.parseUnsignedLong(text.startsWith("-") && text.matches("-0+") ? "0" : text);
        } catch (NumberFormatException e) {
            throw CommandException.error("invalid cursor");
        }
    }

    /** Reads the argument of a TYPE option, and returns it in lower case. */
    public static String nextTypeName(Call call) {
        String text = call.nextText();
        String name = text.toLowerCase(Locale.ROOT);
        if (!name.matches("string|list|set|zset|hash|stream")
                && !call.db().moduleTypes().containsIgnoringCase(name)) {
            throw CommandException.error("unknown type name '" + text + "'");
        }
        return name;
    }

    public Bytes pattern() {
        return pattern;
    }

    public long count() {
        return count;
    }

    /** Adds a key to the reply if it passes the MATCH and TYPE filters. */
    public void offer(Entry entry) {
        Bytes key = entry.key();
        if (typeName == null || typeName.equalsIgnoreCase(entry.typeName())) {
            var _ = offer(key);
        }
    }

    /**
     * Writes the whole reply.
     *
     * @param walk calls {@link #offer(Entry)} for each key that it finds, and returns the next
     *     cursor
     */
    public void reply(LongSupplier walk) {
        reply.array(2);
        int start = reply.size();
        long next = walk.getAsLong();
        reply.wrapInArray(start, found);
        int end = reply.size();
        reply.bulk(Integers.toBytes(next));
        reply.moveBack(end, start);
    }

    private void offer(MemberCursor member, ValueType type) {
        if (offer(member.name().bytes()) && withValues) {
            if (type == ValueType.HASH) {
                reply.bulk(member.value());
            } else {
                reply.bulk(Doubles.toBytes(member.score()));
            }
            found++;
        }
    }

    private boolean offer(Bytes name) {
        boolean wanted = pattern.equals(EVERYTHING) || Glob.matches(pattern, name);
        if (wanted) {
            reply.bulk(name);
            found++;
        }
        return wanted;
    }

    private void leaveValuesOut(boolean allowed, String error) {
        if (!allowed) {
            throw CommandException.error(error);
        }
        withValues = false;
    }
}
