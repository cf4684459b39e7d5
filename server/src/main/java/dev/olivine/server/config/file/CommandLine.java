package dev.olivine.server.config.file;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.SettingsException;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the arguments {@code [FILE] [--setting value ...]}. */
public final class CommandLine {
    private static final Pattern FLAG =
            Pattern.compile("(?s)--(" + Directive.NAME + ")(?:=(?<value>.*)|\\s(?<words>.*))?");
    private static final String USAGE = "expected [FILE] [--setting value ...]";

    private static final Path STANDARD_INPUT = Path.of("/dev/stdin");

    private CommandLine() {}

    /**
     * Reads the file, if one is named, and then the flags, which override it. Nothing on disk is
     * changed.
     */
    public static Settings parse(List<String> args) throws SettingsException {
        return parse(args, new SettingsBuilder());
    }

    /**
     * Reads the arguments of a server that was started as {@code redis-server}. Charts and images
     * give no {@code bind}, because they count on Redis's default of every address.
     */
    public static Settings parseAsRedis(List<String> args) throws SettingsException {
        SettingsBuilder builder = new SettingsBuilder();
        builder.apply(
                new Directive("redis-server", SettingCatalog.BIND.name(), List.of("*", "-::*")));
        return parse(args, builder);
    }

    private static Settings parse(List<String> all, SettingsBuilder builder)
            throws SettingsException {
        SettingsFileLoader loader = new SettingsFileLoader(builder::apply);
        List<String> args = new ArrayList<>(all);
        boolean readsInput = removeDash(args);
        Path file = null;
        int at = 0;
        if (!args.isEmpty() && !args.getFirst().startsWith("-")) {
            file = SettingsFileLoader.path(args.get(at++), "argument 1");
            loader.load(file);
        }
        if (readsInput) {
            loader.load(STANDARD_INPUT);
        }
        builder.beginFlags();
        while (at < args.size()) {
            Matcher flag = FLAG.matcher(args.get(at++));
            if (!flag.matches()) {
                throw new SettingsException("argument " + at, USAGE);
            }
            int first = at;
            while (at < args.size() && !args.get(at).startsWith("--")) {
                at++;
            }
            loader.acceptFlag(directive(flag, args.subList(first, at)));
        }
        Settings settings = builder.finish(file == null ? null : file.toAbsolutePath().normalize());
        if (settings.get(SettingCatalog.DAEMON.daemonize) && loader.stream() != null) {
            throw new SettingsException(
                    "cannot honour 'daemonize', because the background process could not read "
                            + loader.stream()
                            + " again; use a regular file, or add --daemonize no");
        }
        return settings;
    }

    /** Removes a first or last argument "-", which stands for standard input, if there is one. */
    private static boolean removeDash(List<String> args) {
        int last = args.size() - 1;
        if (last >= 0 && args.getFirst().equals("-")) {
            args.removeFirst();
            return true;
        } else if (last > 0
                && args.getLast().equals("-")
                && !args.get(last - 1).matches("--[\\w.-]+")) {
            // Straight after a flag's name, it is that flag's value.
            args.removeLast();
            return true;
        }
        return false;
    }

    /**
     * Reads a flag and the arguments that follow it. Compose files and charts pass through no
     * shell, so as in Redis, a flag's own argument may hold its words, and one value may hold a
     * list.
     */
    private static Directive directive(Matcher flag, List<String> following)
            throws SettingsException {
        String name = flag.group(1);
        String place = "--" + name;
        List<String> words = new ArrayList<>();
        if (flag.group("value") != null) {
            words.add(flag.group("value"));
        } else if (flag.group("words") != null) {
            words.addAll(Directive.split(flag.group("words"), place));
        }
        words.addAll(following);
        Setting<?> setting = SettingCatalog.find(name.toLowerCase(Locale.ROOT));
        boolean holdsList = words.size() == 1 && setting != null && setting.type.manyWords();
        return new Directive(
                place, name, holdsList ? Directive.split(words.getFirst(), place) : words);
    }

    /** Lists each setting as a flag with its default, one per line, for --help. */
    public static String describe() {
        StringBuilder text = new StringBuilder();
        for (Setting<?> setting : SettingCatalog.all()) {
            text.append("  --%-29s %s\n".formatted(setting.name(), setting.defaultText()));
        }
        return text.toString();
    }
}
