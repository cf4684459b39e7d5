package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.Member;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The deadlines of a hash's fields, which the RDB version that both peers read cannot hold. */
public final class FieldDeadlines {
    /** Takes the words of a command. */
    public interface Commands<E extends Exception> {
        void add(Bytes... words) throws E;
    }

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
        List<Member> alike = new ArrayList<>();
        for (Member field : (HashValue) entry.collection()) {
            if (field.expires()) {
                if (alike.size() == MAX_FIELDS
                        || (!alike.isEmpty() && alike.getFirst().deadline() != field.deadline())) {
                    commands.add(command(key, alike));
                    alike.clear();
                }
                alike.add(field);
            }
        }
        commands.add(command(key, alike));
    }

    private static Bytes[] command(Bytes key, List<Member> alike) {
        Bytes deadline = PackedElementReader.digits(alike.getFirst().deadline());
        return Stream.concat(
                        Stream.of(
                                HPEXPIREAT,
                                key,
                                deadline,
                                FIELDS,
                                PackedElementReader.digits(alike.size())),
                        alike.stream().map(Member::name))
                .toArray(Bytes[]::new);
    }
}
