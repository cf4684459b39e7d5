package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.MemberCursor;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Turns the deadlines of a hash's fields into commands, for the RDB version that cannot hold them.
 */
public final class FieldDeadlines {
    /** Takes the words of a command. */
    public interface Commands<E extends Exception> {
        void add(Bytes... words) throws E;
    }

    /** The latest deadline that Redis accepts for a field, which is in the year 4199. */
    public static final long LATEST_IN_REDIS = (1L << 46) - 1;

    private static final Bytes HPEXPIREAT = Bytes.of("HPEXPIREAT");
    private static final Bytes FIELDS = Bytes.of("FIELDS");
    private static final int MAX_FIELDS = 512;

    private FieldDeadlines() {}

    public static boolean areIn(Entry entry) {
        return entry.type() == ValueType.HASH
                && entry.collection() instanceof HashValue hash
                && hash.hasDeadlines();
    }

    /** Gives the commands that set the deadlines of an entry's fields, if it has any. */
    public static <E extends Exception> void asCommands(
            Bytes key, Entry entry, Commands<E> commands) throws E {
        if (!areIn(entry)) {
            return;
        }
        List<Member> sameDeadline = new ArrayList<>();
        for (MemberCursor fields = ((HashValue) entry.collection()).cursor(); fields.next(); ) {
            Member field = fields.member();
            if (field.expires()) {
                if (sameDeadline.size() == MAX_FIELDS
                        || (!sameDeadline.isEmpty()
                                && sameDeadline.getFirst().deadline() != field.deadline())) {
                    commands.add(command(key, sameDeadline));
                    sameDeadline.clear();
                }
                sameDeadline.add(field);
            }
        }
        commands.add(command(key, sameDeadline));
    }

    private static Bytes[] command(Bytes key, List<Member> sameDeadline) {
        Bytes deadline = PackedElementReader.digits(sameDeadline.getFirst().deadline());
        return Stream.concat(
                        Stream.of(
                                HPEXPIREAT,
                                key,
                                deadline,
                                FIELDS,
                                PackedElementReader.digits(sameDeadline.size())),
                        sameDeadline.stream().map(Member::name))
                .toArray(Bytes[]::new);
    }
}
