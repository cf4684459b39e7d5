package dev.olivine.server.admin;

import static dev.olivine.server.command.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Tip.ALL_SUCCEED;
import static dev.olivine.server.command.Tip.TO_ALL_NODES;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.Help;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.settings.SettingsException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** CONFIG. Settings are UTF-8 on the wire, as they are in a file. */
public final class ConfigCommands {
    private final Settings settings;
    private final LiveSettings live;
    private final Statistics statistics;

    public ConfigCommands(Settings settings, LiveSettings live, Statistics statistics) {
        this.settings = settings;
        this.live = live;
        this.statistics = statistics;
    }

    public Family family(CommandTable table) {
        return new Family(
                "server",
                control("config").summary("Reads and changes settings.").container(),
                control("config|get pattern...")
                        .minArity(3)
                        .admin()
                        .anytime()
                        .summary("Returns the settings whose names match.")
                        .differs("Only the settings that have an effect are shown.")
                        .runs(this::get),
                control("config|set <name value>...")
                        .minArity(4)
                        .admin()
                        .anytime()
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Changes settings, all or none.")
                        .differs(
                                "Setting `appendonly` replies once the switch is on disk, and is"
                                        + " refused inside MULTI. A setting with no effect is an"
                                        + " error.")
                        .runs(this::set),
                control("config|resetstat")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .admin()
                        .anytime()
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Sets INFO's counters back to zero.")
                        .runs(this::resetStatistics),
                Help.of(table, "config"));
    }

    private void get(Call call) {
        Map<Setting<?>, String> found = new LinkedHashMap<>();
        while (call.hasNext()) {
            String typed = call.nextText();
            Bytes pattern = Bytes.of(typed.toLowerCase(Locale.ROOT));
            for (Setting<?> setting : Catalog.all()) {
                String name = setting.name();
                if (Glob.matches(pattern, Bytes.of(name))) {
                    found.putIfAbsent(setting, name.equalsIgnoreCase(typed) ? typed : name);
                }
            }
        }
        call.reply().map(found.size());
        found.forEach(
                (setting, name) -> {
                    call.reply().bulk(name);
                    call.reply().bulk(settings.show(setting).getBytes(UTF_8));
                });
    }

    private void set(Call call) {
        List<Map.Entry<String, String>> changes = new ArrayList<>();
        while (call.hasNext()) {
            changes.add(Map.entry(nextUtf8(call), nextUtf8(call)));
        }
        try {
            live.change(changes, !call.inTransaction());
        } catch (SettingsException e) {
            throw CommandException.error(
                    Bytes.of(String.valueOf(e.getMessage()).getBytes(UTF_8)).toString());
        }
        call.reply().ok();
    }

    private static String nextUtf8(Call call) {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(Bytes.of(call.nextText()).array()))
                    .toString();
        } catch (CharacterCodingException e) {
            throw CommandException.error("CONFIG SET failed - names and values must be UTF-8");
        }
    }

    private void resetStatistics(Call call) {
        statistics.reset(call.unit());
        call.reply().ok();
    }
}
