package dev.olivine.storage;

/**
 * Redis's glob patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a-z]} and {@code \}.
 *
 * <p>Everything but a star matches exactly one byte, so on a mismatch only the latest star needs to
 * take one more. Matching therefore costs at most the pattern's length times the text's.
 */
public final class Glob {
    private static final int NO_MATCH = -1;

    /** Valkey gives up past so many runs of stars, not counting one at the end. */
    private static final int MAX_STAR_RUNS = 1000;

    private Glob() {}

    public static boolean matches(Bytes pattern, Bytes text) {
        int p = 0;
        int t = 0;
        int afterStar = NO_MATCH;
        int starEnd = 0;
        int starRuns = 0;
        while (t < text.length()) {
            if (p < pattern.length() && pattern.at(p) == '*') {
                starRuns += p == afterStar ? 0 : 1;
                afterStar = ++p;
                starEnd = t;
                if (p == pattern.length()) {
                    return true;
                }
                continue;
            } else if (starRuns > MAX_STAR_RUNS) {
                return false;
            }
            p = p < pattern.length() ? matchOne(pattern, p, text.at(t++)) : NO_MATCH;
            if (p == NO_MATCH) {
                if (afterStar == NO_MATCH) {
                    return false;
                }
                p = afterStar;
                t = ++starEnd;
            }
        }
        while (p < pattern.length() && pattern.at(p) == '*') {
            p++;
        }
        // In Redis the empty text matches no run of stars but a single one.
        return p == pattern.length() && (text.length() > 0 || p <= 1);
    }

    /** Returns the bytes that every match starts with. */
    public static Bytes prefix(Bytes pattern) {
        byte[] prefix = new byte[pattern.length()];
        int length = 0;
        for (int p = 0; p < pattern.length() && "*?[".indexOf(pattern.at(p)) < 0; p++) {
            if (pattern.at(p) == '\\' && p + 1 < pattern.length()) {
                p++;
            }
            prefix[length++] = (byte) pattern.at(p);
        }
        return new Bytes(prefix, 0, length);
    }

    /** Matches a byte against the element at {@code p}, and returns where the next one starts. */
    private static int matchOne(Bytes pattern, int p, int b) {
        int element = pattern.at(p);
        if (element == '[') {
            return matchClass(pattern, p + 1, b);
        } else if (element == '\\' && p + 1 < pattern.length()) {
            return pattern.at(p + 1) == b ? p + 2 : NO_MATCH;
        }
        return element == '?' || element == b ? p + 1 : NO_MATCH;
    }

    /** A class that is never closed runs to the pattern's end. */
    private static int matchClass(Bytes pattern, int start, int b) {
        int end = pattern.length();
        boolean negated = start < end && pattern.at(start) == '^';
        boolean found = false;
        int p = negated ? start + 1 : start;
        while (p < end && pattern.at(p) != ']') {
            if (pattern.at(p) == '\\' && p + 1 < end) {
                found |= pattern.at(p + 1) == b;
                p += 2;
            } else if (p + 2 < end && pattern.at(p + 1) == '-') {
                int from = pattern.at(p);
                int to = pattern.at(p + 2);
                found |= b >= Math.min(from, to) && b <= Math.max(from, to);
                p += 3;
            } else {
                found |= pattern.at(p++) == b;
            }
        }
        return found != negated ? Math.min(p + 1, end) : NO_MATCH;
    }
}
