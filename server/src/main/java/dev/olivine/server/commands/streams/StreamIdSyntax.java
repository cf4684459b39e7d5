package dev.olivine.server.commands.streams;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Parses and formats stream entry IDs. */
final class StreamIdSyntax {
    private static final int MAX_BYTES = 127;

    /** A number with at most this many digits cannot overflow a long. */
    private static final int SAFE_DIGITS = 18;

    /** The syntax of C's strtoull, which Valkey uses to parse IDs. */
    private static final Pattern LENIENT = Pattern.compile("\\s*[+-]?\\d+");

    private StreamIdSyntax() {}

    /** Parses "millis-sequence", or "millis" with a sequence of 0. */
    static StreamId exact(Bytes text) {
        return required(parse(text, 0));
    }

    /** Like {@link #exact}, but returns null instead of throwing. */
    static @Nullable StreamId exactOrNull(Bytes text) {
        return parse(text, 0);
    }

    /** Parses every remaining argument as an exact ID. */
    static List<StreamId> rest(Call call) {
        List<StreamId> ids = new ArrayList<>(call.remaining());
        while (call.hasNext()) {
            ids.add(exact(call.nextBytes()));
        }
        return ids;
    }

    /** Parses an ID, or "-" or "+" for the lowest or highest possible ID. */
    static StreamId orExtreme(Bytes text, long missingSequence) {
        if (is(text, '-')) {
            return StreamId.MIN;
        }
        return is(text, '+') ? StreamId.MAX : required(parse(text, missingSequence));
    }

    /**
     * Parses the start of a range, which a leading "(" makes exclusive, and returns its first ID.
     */
    static StreamId start(Bytes text) {
        return isExclusive(text)
                ? inInterval(exact(text.slice(1, text.length())).next(), "start")
                : orExtreme(text, 0);
    }

    /** Parses the end of a range, which a leading "(" makes exclusive, and returns its last ID. */
    static StreamId end(Bytes text) {
        return isExclusive(text)
                ? inInterval(required(parse(text.slice(1, text.length()), -1)).previous(), "end")
                : orExtreme(text, -1);
    }

    static boolean is(Bytes text, char symbol) {
        return text.length() == 1 && text.at(0) == symbol;
    }

    static Bytes text(StreamId id) {
        if (id.millis() < 0 || id.sequence() < 0) {
            return Bytes.of(id.toString());
        }
        byte[] text = new byte[2 * Integers.MAX_LENGTH];
        int dash = Integers.write(id.millis(), text, 0);
        text[dash] = '-';
        return new Bytes(text, 0, Integers.write(id.sequence(), text, dash + 1));
    }

    static CommandException invalid() {
        return CommandException.error("Invalid stream ID specified as stream command argument");
    }

    private static boolean isExclusive(Bytes text) {
        return text.length() > 1 && text.at(0) == '(';
    }

    private static StreamId inInterval(@Nullable StreamId id, String side) {
        if (id == null) {
            throw CommandException.error("invalid " + side + " ID for the interval");
        }
        return id;
    }

    private static StreamId required(@Nullable StreamId id) {
        if (id == null) {
            throw invalid();
        }
        return id;
    }

    private static @Nullable StreamId parse(Bytes text, long missingSequence) {
        if (text.length() > MAX_BYTES) {
            return null;
        }
        int dash = 0;
        while (dash < text.length() && text.at(dash) != '-') {
            dash++;
        }
        try {
            return new StreamId(
                    number(text, 0, dash),
                    dash == text.length()
                            ? missingSequence
                            : number(text, dash + 1, text.length()));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private static long number(Bytes text, int from, int to) {
        long number = 0;
        boolean plain = to > from && to - from <= SAFE_DIGITS;
        for (int at = from; plain && at < to; at++) {
            int digit = text.at(at) - '0';
            plain = digit >= 0 && digit <= 9;
            number = 10 * number + digit;
        }
        return plain ? number : unusualNumber(text.slice(from, to).toString());
    }

    private static long unusualNumber(String text) {
        if (!LENIENT.matcher(text).matches() || text.matches("-[1-9].*")) {
            throw new NumberFormatException();
        }
        String signed = text.strip();
        return signed.startsWith("-")
                ? -Long.parseUnsignedLong(signed.substring(1))
                : Long.parseUnsignedLong(signed);
    }
}
