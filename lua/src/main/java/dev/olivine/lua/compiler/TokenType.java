package dev.olivine.lua.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.EnumSet;

/** The kinds of token, each with its spelling and, for a binary operator, its precedence. */
enum TokenType {
    AND("and", 2),
    BREAK("break"),
    DO("do"),
    ELSE("else"),
    ELSEIF("elseif"),
    END("end"),
    FALSE("false"),
    FOR("for"),
    FUNCTION("function"),
    IF("if"),
    IN("in"),
    LOCAL("local"),
    NIL("nil"),
    NOT("not"),
    OR("or", 1),
    REPEAT("repeat"),
    RETURN("return"),
    THEN("then"),
    TRUE("true"),
    UNTIL("until"),
    WHILE("while"),
    PLUS("+", 5),
    MINUS("-", 5),
    STAR("*", 6),
    SLASH("/", 6),
    PERCENT("%", 6),
    CARET("^", 8),
    HASH("#"),
    EQUAL("==", 3),
    NOT_EQUAL("~=", 3),
    LESS("<", 3),
    LESS_OR_EQUAL("<=", 3),
    GREATER(">", 3),
    GREATER_OR_EQUAL(">=", 3),
    ASSIGN("="),
    OPEN_PARENTHESIS("("),
    CLOSE_PARENTHESIS(")"),
    OPEN_BRACE("{"),
    CLOSE_BRACE("}"),
    OPEN_BRACKET("["),
    CLOSE_BRACKET("]"),
    SEMICOLON(";"),
    COLON(":"),
    COMMA(","),
    DOT("."),
    CONCAT("..", 4),
    ELLIPSIS("..."),
    NAME("<name>"),
    NUMBER("<number>"),
    STRING("<string>"),
    END_OF_SOURCE("<eof>"),
    /** A byte that starts no token. */
    OTHER("?");

    static final int UNARY_PRECEDENCE = 7;

    /** The keywords, by their first letter. */
    private static final TokenType[][] KEYWORDS = new TokenType['z' + 1][];

    static {
        Arrays.setAll(
                KEYWORDS,
                letter ->
                        EnumSet.range(AND, WHILE).stream()
                                .filter(keyword -> keyword.spelling.charAt(0) == letter)
                                .toArray(TokenType[]::new));
    }

    final String spelling;

    @SuppressWarnings("ImmutableEnumChecker") // Nothing writes to it.
    final byte[] spellingBytes;

    /** Higher binds tighter. It is 0 for all but binary operators. */
    final int precedence;

    TokenType(String spelling) {
        this(spelling, 0);
    }

    TokenType(String spelling, int precedence) {
        this.spelling = spelling;
        this.spellingBytes = spelling.getBytes(ISO_8859_1);
        this.precedence = precedence;
    }

    /** Returns the keyword that a word is, or else {@link #NAME}. */
    static TokenType ofWord(byte[] source, int from, int to) {
        for (TokenType keyword : KEYWORDS[source[from]]) {
            if (keyword.isSpelled(source, from, to)) {
                return keyword;
            }
        }
        return NAME;
    }

    boolean isRightAssociative() {
        return this == CONCAT || this == CARET;
    }

    boolean isComparison() {
        return precedence == EQUAL.precedence;
    }

    boolean endsBlock() {
        return this == END
                || this == ELSE
                || this == ELSEIF
                || this == UNTIL
                || this == END_OF_SOURCE;
    }

    private boolean isSpelled(byte[] source, int from, int to) {
        boolean matches = spellingBytes.length == to - from;
        for (int i = 1; matches && i < spellingBytes.length; i++) {
            matches = spellingBytes[i] == source[from + i];
        }
        return matches;
    }
}
