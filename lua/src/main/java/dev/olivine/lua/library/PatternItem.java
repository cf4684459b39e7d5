package dev.olivine.lua.library;

import org.jspecify.annotations.Nullable;

/** One item of a compiled pattern. The items of a pattern form a list, which ends with an END. */
final class PatternItem {
    enum MatchStep {
        /** One byte of the set. */
        ONE,
        /** The set and '?'. */
        OPTIONAL,
        /** The set and '*'. The set and '+' is a ONE and then this. */
        LONGEST_RUN,
        /** The set and '-'. */
        SHORTEST_RUN,
        /** A parenthesis, which notes its offset as the bound whose number is the operand. */
        BOUND,
        /** "%b". The operand has the opening byte above the closing one. */
        BALANCED,
        /** "%f" and the set. */
        FRONTIER,
        /** "%1". The operand is the number of the capture's first bound. */
        BACK_REFERENCE,
        /** A final '$'. */
        END_OF_SUBJECT,
        /** A mistake in the pattern. As in Lua, it is an error only once a match gets there. */
        MALFORMED,
        END
    }

    final MatchStep step;
    final boolean[] set;
    final int operand;

    /** The item after this one. That of the last is itself. */
    PatternItem next = this;

    /** The bytes with which a match from here on must start, or null if there is no rule. */
    boolean @Nullable [] firstBytes;

    PatternItem(MatchStep step, boolean[] set, int operand) {
        this.step = step;
        this.set = set;
        this.operand = operand;
    }
}
