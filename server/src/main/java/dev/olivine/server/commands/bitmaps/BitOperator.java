package dev.olivine.server.commands.bitmaps;

/** BITOP's ways to combine strings. */
enum BitOperator {
    AND,
    OR,
    XOR,
    NOT,
    DIFF,
    DIFF1,
    ANDOR,
    ONE;

    boolean isOnlyInRedis() {
        return compareTo(NOT) > 0;
    }

    /** Returns whether the operator combines the first source with the union of the others. */
    boolean comparesFirstWithRest() {
        return this == DIFF || this == DIFF1 || this == ANDOR;
    }

    long apply(long result, long source) {
        return switch (this) {
            case AND, ANDOR -> result & source;
            case OR -> result | source;
            case XOR, ONE -> result ^ source;
            case NOT -> ~source;
            case DIFF -> ~result & source;
            case DIFF1 -> result & ~source;
        };
    }
}
