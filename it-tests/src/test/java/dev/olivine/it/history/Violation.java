package dev.olivine.it.history;

/** Something in a history that a correct store cannot do, and the operations that show it. */
record Violation(Kind kind, String evidence) {
    enum Kind {
        LOST_WRITE,
        DOUBLED_WRITE,
        /** A value appeared that was refused, or that nobody sent. */
        PHANTOM_WRITE,
        /** No order of the operations agrees with both their values and their times. */
        NOT_LINEARIZABLE,
        /** An append is not where its reply said that it was. */
        MOVED_WRITE
    }
}
