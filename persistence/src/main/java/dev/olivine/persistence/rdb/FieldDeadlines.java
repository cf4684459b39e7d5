package dev.olivine.persistence.rdb;

import dev.olivine.storage.Entry;
import dev.olivine.storage.HashValue;
import dev.olivine.storage.Type;

/** The deadlines of a hash's fields, which the RDB version that both peers read cannot hold. */
public final class FieldDeadlines {
    private FieldDeadlines() {}

    public static boolean areIn(Entry entry) {
        return entry.type() == Type.HASH
                && entry.collection() instanceof HashValue hash
                && hash.hasDeadlines();
    }
}
