package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.refusal;

import dev.olivine.server.dispatch.api.CommandException;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Gives slots to the properties of the rows between two GROUPBYs, in the order in which a reply
 * lists them.
 */
final class RowLayout {
    static final int MAX_PROPERTIES = 4096;

    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> slots = new HashMap<>();

    /** Is offered each unknown name, and returns whether it has added it. */
    private final Predicate<String> loader;

    RowLayout(Predicate<String> loader) {
        this.loader = loader;
    }

    int size() {
        return names.size();
    }

    String name(int slot) {
        return names.get(slot);
    }

    boolean has(String name) {
        return slots.containsKey(name);
    }

    /** Returns the slot that a step is to write. */
    int add(String name) {
        return slots.computeIfAbsent(
                name,
                absent -> {
                    if (names.size() == MAX_PROPERTIES) {
                        throw CommandException.error(
                                "a row can have at most " + MAX_PROPERTIES + " properties");
                    }
                    names.add(name);
                    return names.size() - 1;
                });
    }

    /** Returns the slot that a step is to read, or throws an error with {@code %s} for the name. */
    int find(String name, String unknown) {
        if (!has(name) && !loader.test(name)) {
            throw refusal(unknown, name);
        }
        return add(name);
    }

    static String withoutAt(String name) {
        return name.startsWith("@") ? name.substring(1) : name;
    }
}
