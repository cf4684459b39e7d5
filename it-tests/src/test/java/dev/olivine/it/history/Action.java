package dev.olivine.it.history;

import java.util.List;

/** What a client can do to a key. */
enum Action {
    GET,
    SET,
    COMPARE_AND_SET,
    SWAP_IN_TRANSACTION,

    LAST,
    APPEND,

    // These keep the list's length in a second key, which shows a unit that is only half applied.
    LAST_IN_TRANSACTION,
    APPEND_IN_TRANSACTION,
    APPEND_IN_SCRIPT;

    static final List<Action> ALL = List.of(values());
    static final List<Action> READS = List.of(GET, LAST, LAST_IN_TRANSACTION);
    static final List<Action> WRITES = ALL.stream().filter(Action::writes).toList();

    boolean writes() {
        return !READS.contains(this);
    }

    /** The keys that it is used on, of those under one hash tag. */
    List<String> keys(String tag) {
        return switch (this) {
            case GET, SET, COMPARE_AND_SET, SWAP_IN_TRANSACTION -> List.of(tag + "x", tag + "y");
            case LAST, APPEND -> List.of(tag + "list");
            case LAST_IN_TRANSACTION, APPEND_IN_TRANSACTION, APPEND_IN_SCRIPT ->
                    List.of(tag + "counted");
        };
    }
}
