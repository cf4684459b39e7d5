package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.info.ServerStatistics;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** CONFIG GET, SET and RESETSTAT. Settings are UTF-8 on the wire, as they are in a file. */
public final class ConfigCommands {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigCommands.class);

    /** A setting under its name or under an alias. */
    private record Name(Bytes bytes, Setting<?> setting) {}

    private final List<Name> names =
            SettingCatalog.all().stream().flatMap(ConfigCommands::namesOf).toList();
    private final Settings settings;
    private final LiveSettings live;
    private final ServerStatistics statistics;

    /** The ignored settings that have already been warned about, so that each is logged once. */
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    public ConfigCommands(Settings settings, LiveSettings live, ServerStatistics statistics) {
        this.settings = settings;
        this.live = live;
        this.statistics = statistics;
        reported.addAll(settings.ignored());
    }

    public CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "server",
                control("config").summary("Reads and changes settings.").container(),
                control("config|get pattern...")
                        .minArity(3)
                        .admin()
                        .evenWhileLoading()
                        .summary("Returns the settings whose names match.")
                        .differs("Patterns find only the settings that have an effect.")
                        .runsWithServer(this::get),
                control("config|set <name value>...")
                        .minArity(4)
                        .admin()
                        .evenWhileLoading()
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .hides(ConfigCommands::isSecret)
                        .summary("Changes settings, all or none.")
                        .differs(
                                "Setting `appendonly` replies once the switch is on disk, and is"
                                    + " refused inside MULTI. A tuning knob that means nothing here"
                                    + " is accepted, and the log says so.")
                        .runsWithServer(this::set),
                control("config|resetstat")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .admin()
                        .evenWhileLoading()
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Sets INFO's counters back to zero.")
                        .runsWithServer(this::resetStatistics),
                HelpCommand.of(table, "config"));
    }

    /**
     * Returns whether an argument of CONFIG SET must be redacted. An unknown name counts as secret:
     * it may be a mistyped password setting, or the second half of a password with a space.
     */
    private static boolean isSecret(Request request, int word) {
        if (word <= 2) {
            return false;
        }
        boolean isValue = word % 2 == 1;
        String name =
                request.text(isValue ? word - 1 : word, Byte.MAX_VALUE).toLowerCase(Locale.ROOT);
        return isValue ? !SettingCatalog.hasPublicValue(name) : !SettingCatalog.knows(name);
    }

    private void get(ServerCall call) {
        // Each setting appears once, in the letter case of the first argument that matched it.
        Map<String, String> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        while (call.hasNext()) {
            find(call.nextText(), found);
        }
        call.reply().map(found.size());
        found.forEach(
                (name, value) -> {
                    call.reply().bulk(name);
                    call.reply().bulk(value.getBytes(UTF_8));
                });
    }

    private void find(String typed, Map<String, String> found) {
        String lowerCase = typed.toLowerCase(Locale.ROOT);
        String ignoredValue = settings.showIgnored(lowerCase);
        if (ignoredValue != null) {
            found.putIfAbsent(typed, ignoredValue);
        }
        Setting<?> named = SettingCatalog.find(lowerCase);
        if (named != null) {
            found.putIfAbsent(typed, settings.show(named));
            return;
        }
        Bytes pattern = Bytes.of(lowerCase);
        for (Name name : names) {
            if (Glob.matches(pattern, name.bytes())) {
                found.putIfAbsent(name.bytes().toString(), settings.show(name.setting()));
            }
        }
    }

    private static Stream<Name> namesOf(Setting<?> setting) {
        return Stream.concat(Stream.of(setting.name()), setting.aliases().stream())
                .map(name -> new Name(Bytes.of(name), setting));
    }

    private void set(ServerCall call) {
        List<Map.Entry<String, String>> changes = new ArrayList<>(call.remaining() / 2);
        while (call.hasNext()) {
            changes.add(Map.entry(nextUtf8(call), nextUtf8(call)));
        }
        try {
            live.change(changes, !call.inTransaction());
        } catch (SettingsException e) {
            throw CommandException.error(
                    Bytes.of(String.valueOf(e.getMessage()).getBytes(UTF_8)).toString());
        }
        for (String name : settings.ignored()) {
            if (reported.add(name)) {
                LOG.warn("CONFIG SET {} was accepted, but has no effect in Olivine", name);
            }
        }
        call.reply().ok();
    }

    private static String nextUtf8(ServerCall call) {
        String word = call.nextText();
        if (isAscii(word)) {
            return word;
        }
        byte[] bytes = word.getBytes(ISO_8859_1);
        String text = new String(bytes, UTF_8);
        // Decoding replaces what is malformed, which then does not encode to the same bytes.
        if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
            throw CommandException.error("CONFIG SET failed - names and values must be UTF-8");
        }
        return text;
    }

    private static boolean isAscii(String word) {
        int bits = 0;
        for (int i = 0; i < word.length(); i++) {
            bits |= word.charAt(i);
        }
        return bits < 0x80;
    }

    private void resetStatistics(ServerCall call) {
        statistics.reset(call.keyspace());
        call.reply().ok();
    }
}
