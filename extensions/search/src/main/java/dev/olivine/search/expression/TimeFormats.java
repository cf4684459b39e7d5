package dev.olivine.search.expression;

import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.util.Locale;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads times in UTC, with the formats of C's {@code strftime} in English. */
final class TimeFormats {
    private static final int MAX_FORMAT_BYTES = 1024;

    /** About thirty million years, which {@link LocalDateTime} can hold. */
    private static final double MAX_SECONDS = 1e15;

    private static final Pattern SPECIFIER = Pattern.compile("%(.?)", Pattern.DOTALL);
    private static final Map<String, String> SHORTHANDS =
            Map.of(
                    "F",
                    "%Y-%m-%d",
                    "T",
                    "%H:%M:%S",
                    "X",
                    "%H:%M:%S",
                    "R",
                    "%H:%M",
                    "D",
                    "%m/%d/%y",
                    "x",
                    "%m/%d/%y",
                    "r",
                    "%I:%M:%S %p",
                    "c",
                    "%a %b %e %H:%M:%S %Y",
                    "n",
                    "\n",
                    "t",
                    "\t");

    private TimeFormats() {}

    /** Returns the time of so many seconds since 1970, or null. */
    static @Nullable LocalDateTime timeOf(Object value) {
        Double seconds = RowValues.number(value);
        return seconds != null && Math.abs(seconds) < MAX_SECONDS
                ? LocalDateTime.ofEpochSecond(seconds.longValue(), 0, ZoneOffset.UTC)
                : null;
    }

    static Object format(FunctionCall call) {
        DateTimeFormatter formatter =
                compile(call.count() > 1 ? call.string(1) : Bytes.of("%FT%TZ"), false);
        LocalDateTime time = timeOf(call.get(0));
        String text = time == null ? "" : formatter.format(time.atOffset(ZoneOffset.UTC));
        call.allocate(text.length());
        return text.isEmpty() ? RowValues.NULL : Utf8.bytes(text);
    }

    /** As in Redis, what follows the time is ignored, and so is its offset from UTC. */
    static Object parse(FunctionCall call) {
        TemporalAccessor parsed =
                compile(call.string(1), true)
                        .parseUnresolved(Utf8.text(call.string(0)), new ParsePosition(0));
        if (parsed == null) {
            return RowValues.NULL;
        } else if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
            return (double) parsed.getLong(ChronoField.INSTANT_SECONDS);
        }
        try {
            int hour =
                    field(
                            parsed,
                            ChronoField.HOUR_OF_DAY,
                            field(parsed, ChronoField.CLOCK_HOUR_OF_AMPM, 0) % 12
                                    + 12 * field(parsed, ChronoField.AMPM_OF_DAY, 0));
            return (double)
                    LocalDateTime.of(
                                    field(parsed, ChronoField.YEAR, 1900),
                                    field(parsed, ChronoField.MONTH_OF_YEAR, 1),
                                    1,
                                    hour,
                                    field(parsed, ChronoField.MINUTE_OF_HOUR, 0),
                                    field(parsed, ChronoField.SECOND_OF_MINUTE, 0))
                            .plusDays(
                                    field(
                                                    parsed,
                                                    ChronoField.DAY_OF_MONTH,
                                                    field(parsed, ChronoField.DAY_OF_YEAR, 1))
                                            - 1L)
                            .toEpochSecond(ZoneOffset.UTC);
        } catch (DateTimeException outOfRange) {
            return RowValues.NULL;
        }
    }

    private static int field(TemporalAccessor parsed, ChronoField field, int otherwise) {
        return parsed.isSupported(field)
                ? field.checkValidIntValue(parsed.getLong(field))
                : otherwise;
    }

    private static DateTimeFormatter compile(Bytes format, boolean parses) {
        if (format.length() > MAX_FORMAT_BYTES) {
            throw CommandException.error(
                    "a time's format can have at most " + MAX_FORMAT_BYTES + " bytes");
        }
        DateTimeFormatterBuilder out = new DateTimeFormatterBuilder().parseCaseInsensitive();
        append(Utf8.text(format), parses, out);
        return out.toFormatter(Locale.US);
    }

    private static void append(String format, boolean parses, DateTimeFormatterBuilder out) {
        Matcher specifier = SPECIFIER.matcher(format);
        int from = 0;
        while (specifier.find()) {
            out.appendLiteral(format.substring(from, specifier.start()));
            appendSpecifier(specifier.group(1), parses, out);
            from = specifier.end();
        }
        out.appendLiteral(format.substring(from));
    }

    private static void appendSpecifier(
            String letter, boolean parses, DateTimeFormatterBuilder out) {
        String longhand = SHORTHANDS.get(letter);
        if (longhand != null) {
            append(longhand, parses, out);
            return;
        }
        // In parsing, a number may lack its leading zeros.
        ObjIntConsumer<TemporalField> digits =
                (field, width) ->
                        out.appendValue(
                                field, parses ? 1 : width, parses ? width : 19, SignStyle.NORMAL);
        switch (letter) {
            case "Y" -> digits.accept(ChronoField.YEAR, 4);
            case "y" -> out.appendValueReduced(ChronoField.YEAR, 2, 2, 1969);
            case "G" -> digits.accept(IsoFields.WEEK_BASED_YEAR, 4);
            case "V" -> digits.accept(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2);
            case "m" -> digits.accept(ChronoField.MONTH_OF_YEAR, 2);
            case "d" -> digits.accept(ChronoField.DAY_OF_MONTH, 2);
            case "e" ->
                    (parses ? out.appendPattern("[ ]") : out.padNext(2))
                            .appendValue(ChronoField.DAY_OF_MONTH);
            case "j" -> digits.accept(ChronoField.DAY_OF_YEAR, 3);
            case "u" -> digits.accept(ChronoField.DAY_OF_WEEK, 1);
            case "H" -> digits.accept(ChronoField.HOUR_OF_DAY, 2);
            case "I" -> digits.accept(ChronoField.CLOCK_HOUR_OF_AMPM, 2);
            case "M" -> digits.accept(ChronoField.MINUTE_OF_HOUR, 2);
            case "S" -> digits.accept(ChronoField.SECOND_OF_MINUTE, 2);
            case "s" -> out.appendValue(ChronoField.INSTANT_SECONDS);
            case "p" -> out.appendText(ChronoField.AMPM_OF_DAY, TextStyle.SHORT);
            case "a" -> out.appendText(ChronoField.DAY_OF_WEEK, TextStyle.SHORT);
            case "A" -> out.appendText(ChronoField.DAY_OF_WEEK, TextStyle.FULL);
            case "b", "h" -> out.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.SHORT);
            case "B" -> out.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.FULL);
            case "z" -> out.appendOffset("+HHMM", "+0000");
            case "Z" -> out.appendLiteral("GMT");
            case "%", "" -> out.appendLiteral('%');
            default -> throw unsupported("%" + Utf8.excerpt(letter) + " in a time's format");
        }
    }
}
