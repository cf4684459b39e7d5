package dev.olivine.server.config.value;

import com.cronutils.model.definition.CronDefinition;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;

import dev.olivine.persistence.lifecycle.Schedule;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * The times of a cron expression: five fields, six with seconds first, a nickname such as
 * {@code @hourly}, or an interval such as {@code @every 1h30m}. The library's classes are loaded
 * only when there is an expression to read.
 */
public record CronSchedule(String text, ZoneId zone) implements Schedule {
    private static final String EVERY = "@every ";

    /** The schedule for a value of the setting, in the JVM's time zone. */
    public static Schedule of(String text) {
        return text.isEmpty() ? NEVER : new CronSchedule(text, ZoneId.systemDefault());
    }

    /**
     * Returns the text if it is a valid expression that matches at least one date, or else throws.
     */
    static String check(String text) throws SettingsException {
        long first;
        try {
            first = new CronSchedule(text, ZoneOffset.UTC).nextAfter(0);
        } catch (RuntimeException e) { // The library has no one type for bad input.
            throw new SettingsException("argument is not a cron expression: " + e.getMessage());
        }
        if (first == Long.MAX_VALUE) {
            throw new SettingsException("no date matches this cron expression");
        }
        return text;
    }

    @Override
    public long nextAfter(long millis) {
        String expression = text.strip().toLowerCase(Locale.ROOT);
        if (expression.startsWith(EVERY)) {
            return millis + interval(expression.substring(EVERY.length()).strip()).toMillis();
        }
        ZonedDateTime now =
                Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).atZone(zone);
        return ExecutionTime.forCron(new CronParser(definition()).parse(sixFields(expression)))
                .nextExecution(now)
                .map(next -> next.toInstant().toEpochMilli())
                .orElse(Long.MAX_VALUE);
    }

    private static Duration interval(String text) {
        Duration interval =
                !text.isEmpty() && text.matches("(\\d{1,9}h)?(\\d{1,9}m)?(\\d{1,9}s)?")
                        ? Duration.parse("PT" + text)
                        : Duration.ZERO;
        if (interval.isZero()) {
            throw new IllegalArgumentException("@every takes a time such as 90s or 1h30m");
        }
        return interval;
    }

    private static String sixFields(String expression) {
        if (expression.startsWith("@")) {
            return switch (expression) {
                case "@yearly", "@annually" -> "0 0 0 1 1 *";
                case "@monthly" -> "0 0 0 1 * *";
                case "@weekly" -> "0 0 0 * * 0";
                case "@daily", "@midnight" -> "0 0 0 * * *";
                case "@hourly" -> "0 0 * * * *";
                default ->
                        throw new IllegalArgumentException(
                                "the nicknames are @yearly, @monthly, @weekly, @daily, @hourly and"
                                        + " @every");
            };
        }
        int fields = expression.split("\\s+", -1).length;
        if (fields != 5 && fields != 6) {
            throw new IllegalArgumentException(
                    "it needs the five fields minute, hour, day, month and weekday, after optional"
                            + " seconds");
        }
        // The library reads SUN as 7, which can start no range.
        return (fields == 5 ? "0 " : "") + expression.replace('?', '*').replace("sun-", "0-");
    }

    private static CronDefinition definition() {
        CronDefinitionBuilder fields = CronDefinitionBuilder.defineCron();
        fields.withSeconds().withValidRange(0, 59).withStrictRange().and();
        fields.withMinutes().withValidRange(0, 59).withStrictRange().and();
        fields.withHours().withValidRange(0, 23).withStrictRange().and();
        fields.withDayOfMonth().withValidRange(1, 31).withStrictRange().and();
        fields.withMonth().withValidRange(1, 12).withStrictRange().and();
        // As in Unix cron, Sunday is both 0 and 7.
        fields.withDayOfWeek()
                .withValidRange(0, 7)
                .withMondayDoWValue(1)
                .withIntMapping(7, 0)
                .withStrictRange()
                .and();
        return fields.instance();
    }
}
