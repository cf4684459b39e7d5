package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.storage.UserData;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes the error of a command that was replayed or replicated fit for the server's log. */
final class ErrorRedaction {
    /** An error may show only the start of an argument, so no more than this is looked for. */
    private static final int MATCHED_BYTES = 16;

    private ErrorRedaction() {}

    /**
     * Cuts the error off where it begins to repeat an argument, or to quote anything but the
     * command's name. Its code always stays.
     */
    static String withoutArguments(String error, Request request) {
        int end = cut(error, error.length(), "(?<= )[\"'](?!" + word(request, 0) + ")");
        for (int i = 1; i < request.count(); i++) {
            if (request.length(i) > 0) {
                end = cut(error, end, "(?<!\\w)" + word(request, i));
            }
        }
        return end == error.length() ? error : error.substring(0, end) + UserData.REDACTED;
    }

    private static String word(Request request, int index) {
        // A reply has spaces in place of line ends.
        String start = Pattern.quote(request.text(index, MATCHED_BYTES).replaceAll("[\r\n]", " "));
        return request.length(index) < MATCHED_BYTES ? start + "(?!\\w)" : start;
    }

    private static int cut(String error, int end, String pattern) {
        Matcher found = Pattern.compile(pattern, Pattern.CASE_INSENSITIVE).matcher(error);
        return found.find(error.indexOf(' ') + 1) ? Math.min(found.start(), end) : end;
    }
}
