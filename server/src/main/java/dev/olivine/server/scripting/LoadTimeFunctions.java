package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.scripting.lua.Lua;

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

    /** The version of Valkey whose scripting API this follows. */
    private static final String VALKEY_VERSION = "9.1.0";

    private LoadTimeFunctions() {}

    /** Adds the members to the table on top of the stack. */
    static void addTo(Lua lua) {
        lua.define("log", LoadTimeFunctions::log);
        for (int level = 0; level < NAMES.size(); level++) {
            lua.pushNumber(level);
            lua.set(-2, "LOG_" + NAMES.get(level));
        }
        lua.pushText("olivine");
        lua.set(-2, "SERVER_NAME");
        addVersion(lua, "REDIS_VERSION", ConnectionCommands.REDIS_VERSION);
        addVersion(lua, "VALKEY_VERSION", VALKEY_VERSION);
    }

    private static void addVersion(Lua lua, String name, String version) {
        int number = 0;
        for (String part : version.split("\\.", -1)) {
            number = number << Byte.SIZE | Integer.parseInt(part);
        }
        lua.pushText(version);
        lua.set(-2, name);
        lua.pushNumber(number);
        lua.set(-2, name + "_NUM");
    }

    private static int log(Lua lua) {
        if (lua.top() < 2) {
            throw ServerLibrary.error(lua, "server.log() requires two arguments or more.");
        } else if (!lua.isNumber(1)) {
            throw ServerLibrary.error(lua, "First argument must be a number (log level).");
        }
        int level = (int) lua.toNumber(1);
        if (level < 0 || level >= LEVELS.size()) {
            throw ServerLibrary.error(lua, "Invalid log level.");
        } else if (LOG.isEnabledForLevel(LEVELS.get(level))) {
            StringJoiner line = new StringJoiner(" ");
            for (int i = 2; i <= lua.top() && line.length() < MAX_LINE_BYTES; i++) {
                if (lua.isString(i)) {
                    line.add(new String(lua.toBytes(i, MAX_LINE_BYTES - line.length()), UTF_8));
                }
            }
            // Remove control characters, so that a script cannot forge a log line or send terminal
            // escapes.
            LOG.atLevel(LEVELS.get(level)).log("{}", line.toString().replaceAll("\\p{Cc}", " "));
        }
        return 0;
    }
}
