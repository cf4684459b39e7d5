package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.telemetry.CommandLog;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A request as operators see it: with no secret, and of a bounded size. */
final class RedactedRequest {
    private static final String REDACTED = "(redacted)";

    /** A line is built with shards locked, and escaping can make it four times as long. */
    private static final int MONITORED_BYTES = 1 << 20;

    private static final String ESCAPED = "\"\\\n\r\t\007\b";
    private static final String ESCAPES = "\"\\nrtab";

    private RedactedRequest() {}

    /** Returns the words for SLOWLOG and COMMANDLOG. */
    static List<String> forLog(Command command, Request request, CommandLog log) {
        int maxWords = log.maxWords();
        int maxWordBytes = log.maxWordBytes(Math.min(request.count(), maxWords));
        int whole = request.count() <= maxWords ? request.count() : maxWords - 1;
        List<String> words = new ArrayList<>();
        for (int i = 0; i < whole; i++) {
            words.add(word(command, request, i, maxWordBytes));
        }
        if (whole < request.count()) {
            words.add(more(request.count() - whole, "arguments"));
        }
        return List.copyOf(words);
    }

    /** Returns the line for MONITOR. */
    static String forMonitor(
            Command command, Request request, Instant time, int database, String source) {
        String micros = Integer.toString(1_000_000 + time.getNano() / 1000).substring(1);
        StringBuilder line = new StringBuilder();
        line.append(time.getEpochSecond()).append('.').append(micros);
        line.append(" [").append(database).append(' ').append(source).append(']');
        for (int i = 0; i < request.count(); i++) {
            int room = MONITORED_BYTES - line.length();
            if (room <= 0) {
                quote(more(request.count() - i, "arguments"), line);
                break;
            }
            quote(word(command, request, i, room), line);
        }
        return line.toString();
    }

    private static String word(Command command, Request request, int index, int maxBytes) {
        if (command.secrets().include(request, index)) {
            return REDACTED;
        }
        int cut = request.length(index) - maxBytes;
        return request.text(index, maxBytes) + (cut > 0 ? more(cut, "bytes") : "");
    }

    private static String more(int count, String things) {
        return "... (" + count + " more " + things + ")";
    }

    private static void quote(String word, StringBuilder line) {
        line.append(" \"");
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            int escape = ESCAPED.indexOf(c);
            if (escape >= 0) {
                line.append('\\').append(ESCAPES.charAt(escape));
            } else if (c < ' ' || c > '~') {
                line.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
            } else {
                line.append(c);
            }
        }
        line.append('"');
    }
}
