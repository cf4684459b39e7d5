package dev.olivine.search.query;

import dev.olivine.search.schema.SearchArguments;
import dev.olivine.server.dispatch.api.Arguments;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One server's values of the {@link SearchSetting}s. */
public final class SearchSettings {
    private final Map<SearchSetting, Integer> changed = new ConcurrentHashMap<>();

    public int get(SearchSetting setting) {
        return changed.getOrDefault(setting, setting.initial);
    }

    /** Reads a setting's new value, which must be the last argument. */
    public void set(SearchSetting setting, Arguments arguments) {
        int value = nextValue(setting, setting.name(), arguments);
        arguments.expectEnd();
        changed.put(setting, value);
    }

    static int nextValue(SearchSetting setting, String option, Arguments arguments) {
        return SearchArguments.nextInt(arguments, option, setting.min, setting.max);
    }
}
