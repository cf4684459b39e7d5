package dev.olivine.search.query;

import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Tokenizer;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

/** A position in a query's text, with the smallest pieces of its syntax. */
final class QueryScanner {
    static final char END = '\uFFFF';

    /** The punctuation that means something between terms. As in Redis, the rest is passed over. */
    private static final String OPERATORS = "()[]{}|-~@:;\"'*%$";

    private static final int MAX_PARTS = 65_536;

    private final String text;
    private final QueryOptions options;
    private int at;
    private int parts;
    private long parameterBytes;

    QueryScanner(String text, QueryOptions options) {
        this.text = text;
        this.options = options;
    }

    boolean isFirstDialect() {
        return options.dialect() == 1;
    }

    boolean isAtEnd() {
        return at == text.length();
    }

    /** Returns the very next character, or {@link #END}. */
    char peek() {
        return isAtEnd() ? END : text.charAt(at);
    }

    /** Passes over space and meaningless punctuation, and returns the character after it. */
    char peekOperand() {
        while (!isAtEnd()
                && !isAtWord()
                && !text.startsWith("=>", at)
                && (OPERATORS.indexOf(peek()) < 0 || isApostrophe())) {
            at++;
        }
        return peek();
    }

    boolean isAtWord() {
        return Tokenizer.endOfWord(text, at) > at;
    }

    /** Returns whether a word follows that is no prefix. */
    boolean isAtPlainWord() {
        int end = Tokenizer.endOfWord(text, at);
        return end > at && !text.startsWith("*", end);
    }

    /** Returns whether a symbol comes next, perhaps after space. */
    boolean isAt(String symbol) {
        skipSpace();
        return text.regionMatches(true, at, symbol, 0, symbol.length());
    }

    boolean accept(String symbol) {
        boolean isThere = isAt(symbol);
        at += isThere ? symbol.length() : 0;
        return isThere;
    }

    /** Steps over two symbols if both come next. */
    boolean accept(String first, String second) {
        int start = at;
        if (accept(first) && accept(second)) {
            return true;
        }
        at = start;
        return false;
    }

    /** Steps over a character that follows with no space. */
    boolean acceptAdjacent(char symbol) {
        boolean isThere = peek() == symbol;
        at += isThere ? 1 : 0;
        return isThere;
    }

    void expect(String symbol) {
        if (!accept(symbol)) {
            throw syntaxError();
        }
    }

    /** Reads a word, or a parameter and returns its value. */
    String word() {
        skipSpace();
        return peek() == '$' ? parameterText() : plainWord();
    }

    String plainWord() {
        int start = at;
        at = Tokenizer.endOfWord(text, at);
        if (at == start) {
            throw syntaxError();
        }
        return Tokenizer.unescape(text.substring(start, at));
    }

    Bytes parameter() {
        if (isFirstDialect() || !accept("$")) {
            throw syntaxError();
        }
        return options.parameter(plainWord());
    }

    /** Reads up to the first of some characters that is not escaped, and leaves the escapes in. */
    String rawUntil(String ends) {
        int start = at;
        while (!isAtEnd() && ends.indexOf(peek()) < 0) {
            at += peek() == '\\' && at + 1 < text.length() ? 2 : 1;
        }
        return text.substring(start, at);
    }

    /** Reads a field's name or an attribute's value, which may hold dots and signs. */
    String name() {
        skipSpace();
        String raw = rawUntil(" \t\r\n:;,|()[]{}<>=!");
        if (raw.isEmpty()) {
            throw syntaxError();
        }
        return Tokenizer.unescape(raw);
    }

    /** Reads a {@link #name}, or a parameter and returns its value. */
    String value() {
        return isAt("$") ? parameterText() : name();
    }

    /** Reads the text between two of the quote that comes next, with its escapes. */
    String quoted() {
        String quote = String.valueOf(peek());
        expect(quote);
        String raw = rawUntil(quote);
        expect(quote);
        return raw;
    }

    /**
     * As {@link #quoted}, but a parameter that is alone between the quotes stands for its value.
     */
    String quotedText() {
        String raw = quoted();
        boolean isParameter =
                !isFirstDialect()
                        && raw.length() > 1
                        && raw.startsWith("$")
                        && Tokenizer.endOfWord(raw, 1) == raw.length();
        return isParameter && options.hasParameter(raw.substring(1))
                ? textOf(options.parameter(raw.substring(1)))
                : raw;
    }

    double number() {
        accept(",");
        boolean isNegated = accept("-");
        accept("+");
        double number = SearchArguments.number(Utf8.bytes(value()));
        if (Double.isNaN(number)) {
            throw error("Syntax error: Expected a number");
        }
        return isNegated ? 0 - number : number;
    }

    /** Counts a term or an operator against the limit on a query's size. */
    void countPart() {
        if (++parts > MAX_PARTS) {
            throw CommandException.error(
                    "a query can have at most " + MAX_PARTS + " terms and operators");
        }
    }

    CommandException syntaxError() {
        return error("Syntax error");
    }

    CommandException error(String what) {
        return error(what, text.substring(at));
    }

    CommandException error(String what, String near) {
        return SearchArguments.refusal(what + " at offset " + at + " near %s", near);
    }

    private String parameterText() {
        return textOf(parameter());
    }

    /** A short query could otherwise copy a long parameter many times. */
    private String textOf(Bytes parameter) {
        parameterBytes += parameter.length();
        if (parameterBytes > QueryParser.MAX_BYTES) {
            throw CommandException.error(
                    "a query can take at most 1 MB of text from its parameters");
        }
        return Utf8.text(parameter);
    }

    private boolean isApostrophe() {
        return peek() == '\''
                && (isFirstDialect()
                        || (at > 0 && Tokenizer.isWordCharacter(text.charAt(at - 1)))
                        || text.indexOf('\'', at + 1) < 0);
    }

    private void skipSpace() {
        while (peek() <= ' ') {
            at++;
        }
    }
}
