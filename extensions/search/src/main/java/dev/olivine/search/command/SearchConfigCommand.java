package dev.olivine.search.command;

import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.query.SearchSetting;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.session.Reply;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** FT.CONFIG. Its settings last until the server stops. */
public final class SearchConfigCommand {
    private static final String ON_TIMEOUT = "ON_TIMEOUT";

    private final SearchSettings settings;

    public SearchConfigCommand(SearchSettings settings) {
        this.settings = settings;
    }

    public Command command() {
        return Command.control("ft.config <GET | SET> option [value]")
                .minArity(3)
                .admin()
                .in(AclCategory.SEARCH)
                .summary("Reads or changes a setting of search.")
                .runs(this::run);
    }

    private void run(Call call) {
        if (call.accept("GET")) {
            get(call);
        } else if (call.accept("SET")) {
            set(call);
        } else {
            throw unsupported("FT.CONFIG " + Utf8.excerpt(nextWord(call)));
        }
    }

    private void get(Call call) {
        String wanted = nextName(call);
        call.expectEnd();
        Map<String, String> values = new TreeMap<>(Map.of(ON_TIMEOUT, "fail"));
        for (SearchSetting setting : SearchSetting.values()) {
            values.put(setting.name(), Integer.toString(settings.get(setting)));
        }
        values.keySet().removeIf(name -> !wanted.equals("*") && !wanted.equals(name));
        Reply reply = call.reply();
        if (reply.version() == 2) {
            reply.array(values.size());
            values.forEach((name, value) -> QueryCommands.writeAll(reply, List.of(name, value)));
        } else {
            reply.map(values.size());
            values.forEach(reply::field);
        }
    }

    private void set(Call call) {
        String name = nextName(call);
        if (!name.equals(ON_TIMEOUT)) {
            settings.set(
                    Arrays.stream(SearchSetting.values())
                            .filter(setting -> setting.name().equals(name))
                            .findAny()
                            .orElseThrow(() -> unsupported("the setting " + Utf8.excerpt(name))),
                    call);
        } else if (!call.accept("FAIL") || call.hasNext()) {
            throw unsupported("partial results: ON_TIMEOUT is always FAIL");
        }
        call.reply().ok();
    }

    private static String nextName(Call call) {
        return call.accept("MAXEXPANSIONS")
                ? SearchSetting.MAXPREFIXEXPANSIONS.name()
                : nextWord(call).toUpperCase(Locale.ROOT);
    }
}
