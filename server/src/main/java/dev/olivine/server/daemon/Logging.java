package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;

/**
 * Sets slf4j-simple up. It reads its properties once, so this must come before the first logger.
 */
final class Logging {
    private Logging() {}

    static void configure(Settings settings) throws IOException {
        String file = settings.get(Catalog.LOGFILE);
        if (!file.isEmpty()) {
            // slf4j-simple would empty the file at each start.
            var path = Files.createDirectories(settings.get(Catalog.DIR)).resolve(file);
            System.setOut(new PrintStream(new FileOutputStream(path.toFile(), true), true, UTF_8));
        }
        set("logFile", "System.out");
        set("showDateTime", "true");
        set("dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        set("showThreadName", "false");
        set("showLogName", "false");
        set(
                "defaultLogLevel",
                switch (settings.get(Catalog.LOGLEVEL)) {
                    case DEBUG, VERBOSE -> "debug";
                    case NOTICE -> "info";
                    case WARNING -> "warn";
                    case NOTHING -> "off";
                });
    }

    /** For a tool, whose own report is on standard output. */
    static void showOnlyErrors() {
        set("defaultLogLevel", "error");
    }

    private static void set(String name, String value) {
        System.setProperty("org.slf4j.simpleLogger." + name, value);
    }
}
