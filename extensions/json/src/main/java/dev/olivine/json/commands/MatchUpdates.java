package dev.olivine.json.commands;

import dev.olivine.json.path.JsonMatch;
import dev.olivine.json.path.JsonPath;
import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Changes each value of one kind that a path selects, and replies. With JSONPath the reply has an
 * item for each match, which is nil if it is of another kind. With a legacy path it is the item of
 * the value that was changed last.
 */
final class MatchUpdates {
    /** What a value was, and what it has become. */
    record ValueUpdate(JsonValue before, JsonValue after) {}

    /** Returns what the value at a place becomes. */
    interface ValueUpdater {
        JsonValue apply(JsonValue value, JsonMatch place);
    }

    private final DocumentEdit edit;
    private final JsonPath path;
    private final List<JsonMatch> matches;
    private final @Nullable ValueUpdate[] updates;
    private @Nullable ValueUpdate last;

    MatchUpdates(DocumentEdit edit, JsonPath path) {
        this.edit = edit;
        this.path = path;
        this.matches = edit.locate(path);
        this.updates = new ValueUpdate[matches.size()];
    }

    /** Changes the values in the order in which they were selected. */
    MatchUpdates apply(Predicate<JsonKind> kinds, ValueUpdater updater) {
        for (int i = 0; i < updates.length; i++) {
            applyTo(i, kinds, updater);
        }
        return this;
    }

    /** Changes arrays in a way that moves their elements, among which there may be more matches. */
    MatchUpdates applyInnermostFirst(ValueUpdater updater) {
        Integer[] order = new Integer[updates.length];
        Arrays.setAll(order, i -> i);
        Arrays.sort(order, Comparator.comparing(matches::get, JsonMatch::compareForEditing));
        for (int i : order) {
            applyTo(i, JsonKind.ARRAY::equals, updater);
        }
        return this;
    }

    /** Takes what a legacy path's error says if nothing was changed, and what writes an item. */
    void reply(Reply reply, String problem, Consumer<ValueUpdate> item) {
        if (!path.isLegacy()) {
            replyWithAll(reply, item);
        } else if (last == null) {
            throw JsonCommands.noSuchPathOr(problem);
        } else {
            item.accept(last);
        }
    }

    void replyWithAll(Reply reply, Consumer<ValueUpdate> item) {
        reply.array(updates.length);
        for (ValueUpdate update : updates) {
            if (update == null) {
                reply.nil();
            } else {
                item.accept(update);
            }
        }
    }

    boolean anyMatch(Predicate<ValueUpdate> test) {
        for (ValueUpdate update : updates) {
            if (update != null && test.test(update)) {
                return true;
            }
        }
        return false;
    }

    /** Returns each new value, and JSON's null for a match of another kind. */
    List<JsonValue> newValues() {
        List<JsonValue> values = new ArrayList<>(updates.length);
        for (ValueUpdate update : updates) {
            values.add(update == null ? new JsonBuilder().nullValue().build() : update.after());
        }
        return values;
    }

    private void applyTo(int index, Predicate<JsonKind> kinds, ValueUpdater updater) {
        JsonMatch match = matches.get(index);
        if (kinds.test(match.value().kind())) {
            edit.change(
                    match,
                    before -> {
                        JsonValue after = updater.apply(before, match);
                        last = new ValueUpdate(before, after);
                        updates[index] = last;
                        return after;
                    });
        }
    }
}
