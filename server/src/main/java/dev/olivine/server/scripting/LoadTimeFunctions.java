package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.server.commands.connection.ConnectionCommands;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

import java.util.List;
import java.util.StringJoiner;

/** The members of the {@code redis} table that are also available while a library is loading. */
final class LoadTimeFunctions {
    private static final Logger LOG = LoggerFactory.getLogger("dev.olivine.script");
    private static final List<String> NAMES = List.of("DEBUG", "VERBOSE", "NOTICE", "WARNING");
    private static final List<Level> LEVELS =
            List.of(Level.TRACE, Level.DEBUG, Level.INFO, Level.WARN);
    private static final int MAX_LINE_BYTES = 1024;
    private static final int STEPS_PER_LINE = 1024;

    /** The version of Valkey whose scripting API this follows. */
    private static final String VALKEY_VERSION = "9.1.0";

    private LoadTimeFunctions() {}

    static void addTo(Definitions define) {
        define.function("log", LoadTimeFunctions::log);
        for (int level = 0; level < NAMES.size(); level++) {
            define.number("LOG_" + NAMES.get(level), level);
        }
        define.string("SERVER_NAME", "olivine");
        addVersion(define, "REDIS_VERSION", ConnectionCommands.REDIS_VERSION);
        addVersion(define, "VALKEY_VERSION", VALKEY_VERSION);
    }

    private static void addVersion(Definitions define, String name, String version) {
        int number = 0;
        for (String part : version.split("\\.", -1)) {
            number = number << Byte.SIZE | Integer.parseInt(part);
        }
        define.string(name, version);
        define.number(name + "_NUM", number);
    }

    private static int log(LuaCall call) {
        if (call.count() < 2) {
            throw ServerLibrary.error(call, "server.log() requires two arguments or more.");
        } else if (Values.toNumber(call.get(1), call.meter()) == null) {
            throw ServerLibrary.error(call, "First argument must be a number (log level).");
        }
        int level = call.integer(1);
        if (level < 0 || level >= LEVELS.size()) {
            throw ServerLibrary.error(call, "Invalid log level.");
        } else if (LOG.isEnabledForLevel(LEVELS.get(level))) {
            call.meter().spend(STEPS_PER_LINE);
            StringJoiner line = new StringJoiner(" ");
            for (int i = 2; i <= call.count() && line.length() < MAX_LINE_BYTES; i++) {
                LuaString text = Values.toText(call.get(i), call.meter());
                if (text != null) {
                    int length = Math.min(text.length(), MAX_LINE_BYTES - line.length());
                    line.add(new String(text.bytes(), 0, length, UTF_8));
                }
            }
            // Remove control characters, so that a script cannot forge a log line or send terminal
            // escapes.
            LOG.atLevel(LEVELS.get(level)).log("{}", line.toString().replaceAll("\\p{Cc}", " "));
        }
        return 0;
    }
}
