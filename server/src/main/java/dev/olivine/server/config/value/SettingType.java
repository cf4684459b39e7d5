package dev.olivine.server.config.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.olivine.protocol.Integers;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * How a setting's value is parsed and printed. Parsers throw the error messages of Valkey's CONFIG
 * SET.
 *
 * @param allowed a description of the valid values, for the manual and for errors at startup
 * @param manyWords whether a value is a list of words rather than one
 */
public record SettingType<T>(
        String allowed, boolean manyWords, Parser<T> parser, Function<T, String> printer) {
    public static final int MAX_VALUE_LENGTH = 4096;
    private static final SettingType<String> PASSWORD =
            new SettingType<>("a password", false, (text, _) -> text, text -> text);

    public interface Parser<T> {
        /**
         * Parses a value. {@code current} is for types such as {@link OutputLimits}, where the text
         * replaces only a part of the value.
         */
        T parse(String text, T current) throws SettingsException;
    }

    public T parse(String text, T current) throws SettingsException {
        if (text.length() > MAX_VALUE_LENGTH) {
            throw new SettingsException(
                    "argument is over " + MAX_VALUE_LENGTH + " characters long");
        }
        // Every malformed byte decodes to this one character, so different passwords would match.
        if (text.indexOf('\uFFFD') >= 0) {
            throw new SettingsException("argument must be UTF-8 text");
        }
        return parser.parse(text, current);
    }

    public static SettingType<Boolean> yesOrNo() {
        return new SettingType<>(
                "yes or no", false, (text, _) -> parseYesOrNo(text), on -> on ? "yes" : "no");
    }

    /**
     * An integer in a range. {@code max} may exceed an {@code int} to match Valkey's range; larger
     * values are clamped to {@link Integer#MAX_VALUE}.
     */
    public static SettingType<Integer> integer(int min, long max) {
        return new SettingType<>(
                max >= Integer.MAX_VALUE ? min + " or more" : min + " to " + max,
                false,
                (text, _) ->
                        Math.clamp(within(parseInteger(text), min, max), min, Integer.MAX_VALUE),
                String::valueOf);
    }

    public static SettingType<Long> size(int minMegabytes) {
        long min = (long) minMegabytes << 20;
        return new SettingType<>(
                min == 0 ? "a size such as 100mb" : "a size of " + minMegabytes + "mb or more",
                false,
                (text, _) -> within(parseSize(text), min, Long.MAX_VALUE),
                String::valueOf);
    }

    /** Errors list the choices in the order given. */
    public static <E extends Enum<E>> SettingType<E> choice(List<E> choices) {
        Function<E, String> printer =
                choice -> choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
        List<String> names = choices.stream().map(printer).toList();
        return new SettingType<>(
                String.join(", ", names),
                false,
                (text, _) -> choices.get(indexIn(names, text)),
                printer);
    }

    public static SettingType<EventClasses> eventClasses() {
        return new SettingType<>(
                "letters of KEAg$lshzxetdmn",
                false,
                (text, _) -> EventClasses.parse(text),
                EventClasses::print);
    }

    public static SettingType<String> text() {
        return new SettingType<>("text", false, (text, _) -> text, text -> text);
    }

    /** Text that can stand in a line of INFO. */
    public static SettingType<String> label() {
        return new SettingType<>(
                "printable ASCII", false, (text, _) -> checkLabel(text), text -> text);
    }

    public static SettingType<String> hostOrEmpty() {
        return new SettingType<>("an address", false, (text, _) -> checkHost(text), text -> text);
    }

    public static SettingType<String> password() {
        return PASSWORD;
    }

    public static SettingType<String> words() {
        return new SettingType<>("words", true, (text, _) -> text, text -> text);
    }

    public static SettingType<Integer> permissions() {
        return new SettingType<>(
                "0 to 777, in octal", false, (text, _) -> parseMode(text), Integer::toOctalString);
    }

    public static SettingType<String> pathOrEmpty() {
        return new SettingType<>("a path", false, (text, _) -> checkPath(text), text -> text);
    }

    public static SettingType<String> fileName() {
        return new SettingType<>("a name", false, (text, _) -> checkFileName(text), text -> text);
    }

    public static SettingType<Path> directory() {
        return new SettingType<>(
                "a path", false, (text, _) -> parseDirectory(text), Path::toString);
    }

    public static SettingType<List<BindAddress>> addresses() {
        return new SettingType<>(
                "1 to " + BindAddress.MAX_COUNT + " addresses",
                true,
                (text, _) -> BindAddress.parse(words(text)),
                addresses -> addresses.stream().map(BindAddress::text).collect(joining(" ")));
    }

    public static SettingType<Optional<Endpoint>> endpoint() {
        return new SettingType<>(
                "a host and a port, or no one",
                true,
                (text, _) -> Endpoint.parse(words(text)),
                endpoint -> endpoint.map(Endpoint::text).orElse(""));
    }

    public static SettingType<List<SavePoint>> savePoints() {
        return new SettingType<>(
                "pairs of seconds and changes",
                true,
                (text, _) -> SavePoint.parse(words(text)),
                points -> points.stream().map(SavePoint::text).collect(joining(" ")));
    }

    public static SettingType<String> cron() {
        return new SettingType<>(
                "a cron expression such as 30 3 * * *, or @daily",
                true,
                (text, _) -> text.isEmpty() ? text : CronSchedule.check(text),
                text -> text);
    }

    public static SettingType<OutputLimits> outputLimits() {
        return new SettingType<>(
                "groups of class (normal, replica, pubsub), hard size, soft size and seconds",
                true,
                (text, current) -> current.merge(words(text)),
                OutputLimits::text);
    }

    private static boolean parseYesOrNo(String text) throws SettingsException {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "yes" -> true;
            case "no" -> false;
            default -> throw new SettingsException("argument must be 'yes' or 'no'");
        };
    }

    private static long parseInteger(String text) throws SettingsException {
        byte[] digits = text.getBytes(UTF_8);
        try {
            return Integers.parse(digits, 0, digits.length);
        } catch (NumberFormatException _) {
            throw new SettingsException("argument couldn't be parsed into an integer");
        }
    }

    private static int parseMode(String text) throws SettingsException {
        if (!text.matches("0*[0-7]{1,3}")) {
            throw new SettingsException("argument must be between 0 and 777 inclusive");
        }
        return Integer.parseInt(text, 8);
    }

    private static long parseSize(String text) throws SettingsException {
        return Quantities.bytes(text)
                .orElseThrow(() -> new SettingsException("argument must be a memory value"));
    }

    private static long within(long value, long min, long max) throws SettingsException {
        if (value < min || value > max) {
            throw new SettingsException(
                    "argument must be between " + min + " and " + max + " inclusive");
        }
        return value;
    }

    private static int indexIn(List<String> names, String text) throws SettingsException {
        int index = names.indexOf(text.toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw new SettingsException(
                    "argument(s) must be one of the following: " + String.join(", ", names));
        }
        return index;
    }

    private static String checkLabel(String text) throws SettingsException {
        if (!text.matches("[ -~]*")) {
            throw new SettingsException("argument must be printable ASCII");
        }
        return text;
    }

    private static String checkHost(String text) throws SettingsException {
        if (!text.isEmpty() && !text.matches(Endpoint.HOST)) {
            throw new SettingsException("argument is no address");
        }
        return text;
    }

    private static String checkPath(String text) throws SettingsException {
        try {
            var _ = Path.of(text);
            return text;
        } catch (InvalidPathException e) {
            throw new SettingsException("argument is not a valid path: " + e.getReason());
        }
    }

    private static String checkFileName(String text) throws SettingsException {
        if (List.of("", ".", "..").contains(text) || text.contains("/") || text.contains("\\")) {
            throw new SettingsException("argument must be a plain name; 'dir' sets the directory");
        }
        return checkPath(text);
    }

    private static Path parseDirectory(String text) throws SettingsException {
        if (text.isEmpty()) {
            throw new SettingsException("argument must not be empty");
        }
        return Path.of(checkPath(text)).toAbsolutePath().normalize();
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" ", -1));
    }
}
