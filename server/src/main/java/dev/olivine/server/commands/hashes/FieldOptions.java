package dev.olivine.server.commands.hashes;

import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The options of HGETEX or HSETEX. An option may be repeated, but options in the same group exclude
 * each other.
 */
final class FieldOptions {
    private static final List<List<String>> OF_GET =
            List.of(List.of("EX", "PX", "EXAT", "PXAT", "PERSIST"));
    private static final List<List<String>> OF_SET =
            List.of(
                    List.of("EX", "PX", "EXAT", "PXAT", "KEEPTTL"),
                    List.of("NX", "XX"),
                    List.of("FNX", "FXX"));

    private final Map<Integer, String> chosenByGroup = new HashMap<>();
    private @Nullable ExpiryOption expiry;
    private Bytes amount = Bytes.EMPTY;

    private FieldOptions(Call call, List<List<String>> groups, int wordsPerField) {
        int end = FieldsClause.find(call);
        while (call.position() < end) {
            String option = next(call, groups);
            for (ExpiryOption each : ExpiryOption.values()) {
                if (each.name().equals(option)) {
                    expiry = each;
                    amount = call.nextBytes();
                }
            }
        }
        if (call.position() > end) {
            throw CommandException.syntax();
        }
        FieldsClause.consumeHeader(call, wordsPerField);
    }

    /** Reads HGETEX's arguments up to the first field. */
    static FieldOptions ofGet(Call call) {
        return new FieldOptions(call, OF_GET, 1);
    }

    /** Reads HSETEX's arguments up to the first field. */
    static FieldOptions ofSet(Call call) {
        return new FieldOptions(call, OF_SET, 2);
    }

    boolean has(String option) {
        return chosenByGroup.containsValue(option);
    }

    /**
     * Returns the deadline. It is validated only now, because Valkey checks the key's type first.
     */
    long deadline(Call call) {
        return expiry == null
                ? Entry.NO_DEADLINE
                : expiry.resolveNotNegative(call, Arguments.parseLong(amount));
    }

    private String next(Call call, List<List<String>> groups) {
        for (int group = 0; group < groups.size(); group++) {
            for (String option : groups.get(group)) {
                // Given EX twice, Valkey rewrites only the last as PXAT in its log and replication
                // stream, so a replay must accept a mix.
                boolean fits =
                        option.equals(chosenByGroup.getOrDefault(group, option))
                                || call.isReplaying();
                if (fits && call.accept(option)) {
                    chosenByGroup.put(group, option);
                    return option;
                }
            }
        }
        throw CommandException.syntax();
    }
}
