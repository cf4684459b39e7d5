package dev.olivine.server.dispatch.api;

import java.util.Locale;

/** Redis's ACL categories, in the order in which COMMAND lists them. */
public enum AclCategory {
    KEYSPACE,
    READ,
    WRITE,
    SET,
    SORTEDSET,
    LIST,
    HASH,
    STRING,
    BITMAP,
    HYPERLOGLOG,
    GEO,
    STREAM,
    PUBSUB,
    ADMIN,
    FAST,
    SLOW,
    BLOCKING,
    DANGEROUS,
    CONNECTION,
    TRANSACTION,
    SCRIPTING,
    JSON,
    SEARCH;

    /** Returns its name in an ACL rule, such as {@code @read}. */
    public String ruleName() {
        return "@" + name().toLowerCase(Locale.ROOT);
    }
}
