package dev.olivine.search.query;

/**
 * What stands for several terms.
 *
 * @param distance for {@link PatternKind#FUZZY}, how many characters may be added, dropped or
 *     changed
 */
public record TermPattern(PatternKind kind, String text, int distance) {
    /** A test takes up to a pattern's length times a term's. */
    static final int MAX_LENGTH = 1024;

    /** How a term must fit the text. */
    public enum PatternKind {
        PREFIX,
        SUFFIX,
        INFIX,
        WILDCARD,
        FUZZY
    }

    /** Returns what every term that fits starts with. */
    public String commonPrefix() {
        return switch (kind) {
            case PREFIX -> text;
            case WILDCARD -> text.split("[*?\\\\]", 2)[0];
            case SUFFIX, INFIX, FUZZY -> "";
        };
    }

    public boolean isAffix() {
        return kind != PatternKind.WILDCARD && kind != PatternKind.FUZZY;
    }

    public boolean fits(String term) {
        return switch (kind) {
            case PREFIX -> term.startsWith(text);
            case SUFFIX -> term.endsWith(text);
            case INFIX -> term.contains(text);
            case WILDCARD -> fitsWildcards(term);
            case FUZZY ->
                    Math.abs(term.length() - text.length()) <= distance
                            && isNear(term, 0, 0, distance);
        };
    }

    /** After a mismatch, only the latest star need take one more character. */
    private boolean fitsWildcards(String term) {
        int at = 0;
        int afterStar = -1;
        int starEnd = 0;
        int index = 0;
        while (index < term.length()) {
            boolean isEscape = at + 1 < text.length() && text.charAt(at) == '\\';
            int wanted = at < text.length() ? text.charAt(isEscape ? at + 1 : at) : -1;
            if (wanted == '*' && !isEscape) {
                afterStar = ++at;
                starEnd = index;
            } else if (wanted == term.charAt(index) || (wanted == '?' && !isEscape)) {
                at += isEscape ? 2 : 1;
                index++;
            } else if (afterStar >= 0) {
                at = afterStar;
                index = ++starEnd;
            } else {
                return false;
            }
        }
        return text.substring(at).chars().allMatch(c -> c == '*');
    }

    /** Tries each edit at the first difference. There are at most three edits, and so 27 ways. */
    private boolean isNear(String term, int termFrom, int textFrom, int edits) {
        int i = termFrom;
        int j = textFrom;
        while (i < term.length() && j < text.length() && term.charAt(i) == text.charAt(j)) {
            i++;
            j++;
        }
        if (i == term.length() || j == text.length()) {
            return term.length() - i + text.length() - j <= edits;
        }
        return edits > 0
                && (isNear(term, i + 1, j + 1, edits - 1)
                        || isNear(term, i + 1, j, edits - 1)
                        || isNear(term, i, j + 1, edits - 1));
    }
}
