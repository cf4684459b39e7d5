package dev.olivine.server.collections;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Integers;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.Key;
import dev.olivine.storage.Member;
import dev.olivine.storage.Members;
import dev.olivine.storage.Type;

import org.jspecify.annotations.Nullable;

import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** One call of SCAN, HSCAN, SSCAN or ZSCAN: its options, and its reply. */
public final class Scan {
    private static final int DEFAULT_COUNT = 10;

    private final Reply reply;
    private Bytes pattern = Bytes.of("*");
    private long count = DEFAULT_COUNT;
    private @Nullable String typeName;
    private boolean withValues;
    private int found;

    /** Reads the options for a type of collection, or with null for a database. */
    public Scan(Call call, @Nullable Type of) {
        reply = call.reply();
        withValues = of == Type.HASH || of == Type.SORTED_SET;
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
                leaveValuesOut(of == Type.HASH, "NOVALUES option can only be used in HSCAN");
            } else if (call.accept("NOSCORES")) {
                leaveValuesOut(of == Type.SORTED_SET, "NOSCORES option can only be used in ZSCAN");
            } else {
                throw CommandException.syntax();
            }
        }
    }

    /** Runs HSCAN, SSCAN or ZSCAN. */
    public static void members(Call call, Type type, Function<Key, Members> lookup) {
        Key key = call.nextKey();
        long cursor = nextCursor(call);
        Members members = lookup.apply(key);
        if (members.isEmpty()) {
            call.seek(call.request().count()); // As in Valkey, the options are then not read.
        }
        Scan scan = new Scan(call, type);
        scan.reply(() -> members.scan(cursor, scan.count, member -> scan.offer(member, type)));
    }

    public static long nextCursor(Call call) {
        try {
            return Long.parseUnsignedLong(
                    call.nextText().stripLeading().replaceFirst("^-(?=0+$)", ""));
        } catch (NumberFormatException e) {
            throw CommandException.error("invalid cursor");
        }
    }

    /** The argument of a TYPE option, in lower case. */
    public static String nextTypeName(Call call) {
        String text = call.nextText();
        String name = text.toLowerCase(Locale.ROOT);
        if (!name.matches("string|list|set|zset|hash|stream")) {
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

    /** Adds a key to the reply if it is wanted. */
    public void offer(Bytes key, Type type) {
        if (typeName == null || typeName.equals(type.label())) {
            var _ = offer(key);
        }
    }

    /** Writes the reply of a walk that offers what it finds, and returns the next cursor. */
    public void reply(LongSupplier walk) {
        reply.array(2);
        int start = reply.size();
        long next = walk.getAsLong();
        reply.enclose(start, found);
        int end = reply.size();
        reply.bulk(Integers.toBytes(next));
        reply.moveBack(end, start);
    }

    private void offer(Member member, Type type) {
        if (offer(member.name()) && withValues) {
            reply.bulk(
                    type == Type.HASH ? member.value() : Bytes.of(Doubles.toBytes(member.score())));
            found++;
        }
    }

    private boolean offer(Bytes name) {
        boolean wanted = Glob.matches(pattern, name);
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
