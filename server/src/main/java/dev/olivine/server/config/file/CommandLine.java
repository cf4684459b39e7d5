package dev.olivine.server.config.file;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsException;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the arguments {@code [FILE] [--setting value ...]}. */
public final class CommandLine {
    private static final Pattern FLAG = Pattern.compile("(?s)--(" + Directive.NAME + ")(?:=(.*))?");
    private static final String USAGE = "expected [FILE] [--setting value ...]";

    private CommandLine() {}

    /**
     * Reads the file, if one is named, and then the flags, which override it. Nothing on disk is
     * changed.
     */
    public static Settings parse(List<String> args) throws SettingsException {
        SettingsBuilder builder = new SettingsBuilder();
        SettingsFileLoader loader = new SettingsFileLoader(builder::apply);
        Path file = null;
        int at = 0;
        if (!args.isEmpty() && !args.getFirst().startsWith("-")) {
            file = SettingsFileLoader.path(args.get(at++), "argument 1");
            loader.load(file);
        }
        builder.beginFlags();
        while (at < args.size()) {
            Matcher flag = FLAG.matcher(args.get(at++));
            if (!flag.matches()) {
                throw new SettingsException("argument " + at, USAGE);
            }
            List<String> words = new ArrayList<>();
            if (flag.group(2) != null) {
                words.add(flag.group(2));
            }
            while (at < args.size() && !args.get(at).startsWith("--")) {
                words.add(args.get(at++));
            }
            loader.acceptFlag(new Directive("--" + flag.group(1), flag.group(1), words));
        }
        return builder.finish(file == null ? null : file.toAbsolutePath().normalize());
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
