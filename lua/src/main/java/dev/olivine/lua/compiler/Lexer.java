package dev.olivine.lua.compiler;

import static dev.olivine.lua.compiler.TokenType.ASSIGN;
import static dev.olivine.lua.compiler.TokenType.CARET;
import static dev.olivine.lua.compiler.TokenType.CLOSE_BRACE;
import static dev.olivine.lua.compiler.TokenType.CLOSE_BRACKET;
import static dev.olivine.lua.compiler.TokenType.CLOSE_PARENTHESIS;
import static dev.olivine.lua.compiler.TokenType.COLON;
import static dev.olivine.lua.compiler.TokenType.COMMA;
import static dev.olivine.lua.compiler.TokenType.CONCAT;
import static dev.olivine.lua.compiler.TokenType.DOT;
import static dev.olivine.lua.compiler.TokenType.ELLIPSIS;
import static dev.olivine.lua.compiler.TokenType.END_OF_SOURCE;
import static dev.olivine.lua.compiler.TokenType.EQUAL;
import static dev.olivine.lua.compiler.TokenType.GREATER;
import static dev.olivine.lua.compiler.TokenType.GREATER_OR_EQUAL;
import static dev.olivine.lua.compiler.TokenType.HASH;
import static dev.olivine.lua.compiler.TokenType.LESS;
import static dev.olivine.lua.compiler.TokenType.LESS_OR_EQUAL;
import static dev.olivine.lua.compiler.TokenType.MINUS;
import static dev.olivine.lua.compiler.TokenType.NAME;
import static dev.olivine.lua.compiler.TokenType.NOT_EQUAL;
import static dev.olivine.lua.compiler.TokenType.NUMBER;
import static dev.olivine.lua.compiler.TokenType.OPEN_BRACE;
import static dev.olivine.lua.compiler.TokenType.OPEN_BRACKET;
import static dev.olivine.lua.compiler.TokenType.OPEN_PARENTHESIS;
import static dev.olivine.lua.compiler.TokenType.OTHER;
import static dev.olivine.lua.compiler.TokenType.PERCENT;
import static dev.olivine.lua.compiler.TokenType.PLUS;
import static dev.olivine.lua.compiler.TokenType.SEMICOLON;
import static dev.olivine.lua.compiler.TokenType.SLASH;
import static dev.olivine.lua.compiler.TokenType.STAR;
import static dev.olivine.lua.compiler.TokenType.STRING;

import dev.olivine.lua.compiler.SymbolTable.Symbol;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.Numerals;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** A cursor over the tokens of a source. The inherited {@code line} is the current token's last. */
final class Lexer extends SourceReader {
    /** What a token's share of the syntax tree takes, on average. */
    private static final int TREE_BYTES_PER_TOKEN = 24;

    private static final int DELETE = 0x7F;

    private static final boolean[] IS_IN_WORD = new boolean[256];

    static {
        for (int c = 0; c < IS_IN_WORD.length; c++) {
            IS_IN_WORD[c] = isLetter(c) || isDigit(c);
        }
    }

    private TokenType type = END_OF_SOURCE;
    private int start;
    private @Nullable Symbol symbol;
    private double number;
    private int previousLine = 1;

    Lexer(Compilation compilation, byte[] source, int from, int to) {
        super(compilation, source, from, to);
        advance();
    }

    TokenType type() {
        return type;
    }

    /** Returns the line on which the token before the current one ends. */
    int previousLine() {
        return previousLine;
    }

    /** Returns the current name or string. */
    Symbol symbol() {
        return Objects.requireNonNull(symbol);
    }

    double number() {
        return number;
    }

    void advance() {
        compilation.hold(TREE_BYTES_PER_TOKEN);
        previousLine = line;
        skipSpaceAndComments();
        start = offset;
        type = scan(peek(0));
    }

    /** Steps over the current token if it has this type, and returns whether it did. */
    boolean accept(TokenType wanted) {
        boolean matches = type == wanted;
        if (matches) {
            advance();
        }
        return matches;
    }

    void expect(TokenType wanted) {
        if (!accept(wanted)) {
            throw error("'" + wanted.spelling + "' expected");
        }
    }

    /** Like {@link #expect}, for a token that closes what another one opened on some line. */
    void expectClosing(TokenType closer, TokenType opener, int openedOn) {
        if (type != closer && openedOn != line) {
            throw error(
                    "'"
                            + closer.spelling
                            + "' expected (to close '"
                            + opener.spelling
                            + "' at line "
                            + openedOn
                            + ")");
        }
        expect(closer);
    }

    Symbol expectName() {
        Symbol name = symbol;
        expect(NAME);
        return Objects.requireNonNull(name);
    }

    /** Returns whether the token after the current one is "=". */
    boolean isBeforeAssign() {
        int tokenEnd = offset;
        int tokenLine = line;
        skipSpaceAndComments();
        boolean found = peek(0) == '=' && peek(1) != '=';
        offset = tokenEnd;
        line = tokenLine;
        return found;
    }

    /** Returns a syntax error at the current token. */
    LuaError error(String problem) {
        if (type == OTHER && source[start] == 0) {
            return compilation.error(line, problem);
        }
        return errorNear(problem, shownToken());
    }

    private String shownToken() {
        if (type == STRING) {
            int delimiter = 1;
            while (source[start] == '[' && source[start + delimiter++] == '=') {
                // A long bracket has any number of equals signs.
            }
            return excerpt(source, start, start + delimiter)
                    + excerpt(symbol().text.bytes(), 0, symbol().text.length())
                    + excerpt(source, offset - delimiter, offset);
        } else if (type == OTHER && (source[start] == DELETE || (source[start] & 0xFF) < ' ')) {
            return "char(" + source[start] + ")";
        }
        return type == END_OF_SOURCE ? type.spelling : excerpt(source, start, offset);
    }

    private TokenType scan(int c) {
        if (isLetter(c)) {
            skipWord();
            TokenType word = TokenType.ofWord(source, start, offset);
            if (word == NAME) {
                symbol = symbols.intern(source, start, offset);
            }
            return word;
        } else if (isDigit(c) || (c == '.' && isDigit(peek(1)))) {
            return scanNumber();
        } else if (c == '"' || c == '\'') {
            symbol = readQuotedString();
            return STRING;
        } else if (c == '[') {
            return scanBracket();
        } else if (c == END_OF_INPUT) {
            return END_OF_SOURCE;
        }
        TokenType punctuation = punctuation(c);
        offset += punctuation.spellingBytes.length;
        return punctuation;
    }

    private TokenType punctuation(int c) {
        boolean withEquals = peek(1) == '=';
        return switch (c) {
            case '+' -> PLUS;
            case '-' -> MINUS;
            case '*' -> STAR;
            case '/' -> SLASH;
            case '%' -> PERCENT;
            case '^' -> CARET;
            case '#' -> HASH;
            case '(' -> OPEN_PARENTHESIS;
            case ')' -> CLOSE_PARENTHESIS;
            case '{' -> OPEN_BRACE;
            case '}' -> CLOSE_BRACE;
            case ']' -> CLOSE_BRACKET;
            case ';' -> SEMICOLON;
            case ':' -> COLON;
            case ',' -> COMMA;
            case '=' -> withEquals ? EQUAL : ASSIGN;
            case '~' -> withEquals ? NOT_EQUAL : OTHER;
            case '<' -> withEquals ? LESS_OR_EQUAL : LESS;
            case '>' -> withEquals ? GREATER_OR_EQUAL : GREATER;
            case '.' -> peek(1) != '.' ? DOT : peek(2) == '.' ? ELLIPSIS : CONCAT;
            default -> OTHER;
        };
    }

    private TokenType scanBracket() {
        int level = bracketLevel('[');
        if (level != NO_BRACKET) {
            symbol = readLongString(level);
            return STRING;
        } else if (peek(1) == '=') {
            throw errorNear(
                    "invalid long string delimiter",
                    excerpt(source, start, start + 1 + equalsSigns()));
        }
        offset++;
        return OPEN_BRACKET;
    }

    /**
     * A numeral takes in any letters that follow it, so that "3x" is an error and not two tokens.
     */
    private TokenType scanNumber() {
        while (isDigit(peek(0)) || peek(0) == '.') {
            offset++;
        }
        if ((peek(0) == 'e' || peek(0) == 'E') && (peek(1) == '+' || peek(1) == '-')) {
            offset += 2;
        }
        skipWord();
        Double parsed = Numerals.parse(source, start, offset, compilation.meter);
        if (parsed == null) {
            throw errorNear("malformed number", excerpt(source, start, offset));
        }
        number = parsed;
        return NUMBER;
    }

    private void skipWord() {
        int at = offset;
        while (at < end && IS_IN_WORD[source[at] & 0xFF]) {
            at++;
        }
        offset = at;
    }

    private static boolean isLetter(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
    }
}
