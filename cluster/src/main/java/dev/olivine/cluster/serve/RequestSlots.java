package dev.olivine.cluster.serve;

import dev.olivine.cluster.plan.Slots;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.KeySpec;

import java.util.List;

/** Finds the one slot that a request, or a whole transaction, names. */
final class RequestSlots {
    /** Stands for the slot of keys that have different slots. */
    static final int SEVERAL = -2;

    private RequestSlots() {}

    /** Returns the slot of a request's keys, or {@link Slots#NONE}, or {@link #SEVERAL}. */
    static int of(Command command, Request request) {
        int found = Slots.NONE;
        List<KeySpec> specs = command.keySpecs();
        for (int i = 0; i < specs.size(); i++) {
            KeySpec spec = specs.get(i);
            int end = spec.end(request);
            for (int word = spec.first(request); word < end; word += spec.step()) {
                found =
                        merge(
                                found,
                                Slots.of(
                                        request.data(),
                                        request.offset(word),
                                        request.length(word)));
            }
        }
        return found;
    }

    /** Returns the slot of two sets of keys together. */
    static int merge(int one, int other) {
        return one == Slots.NONE ? other : other == Slots.NONE || other == one ? one : SEVERAL;
    }
}
