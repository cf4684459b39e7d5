package dev.olivine.server.commands.transfer;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

import java.util.ArrayList;
import java.util.List;

/**
 * The arguments of MIGRATE.
 *
 * @param credentials the arguments of an AUTH, if one is needed
 */
record MigrateOptions(
        String host,
        String port,
        long database,
        long timeoutMillis,
        boolean copy,
        boolean replace,
        List<Bytes> credentials,
        List<Key> keys) {

    static final int KEY = 3;

    private static final int FIRST_OPTION = 6;
    private static final long DEFAULT_TIMEOUT_MILLIS = 1000;

    static MigrateOptions parse(Call call) {
        String host = call.nextText();
        String port = call.nextText();
        Key single = call.nextKey();
        Bytes database = call.nextBytes();
        Bytes timeout = call.nextBytes();
        boolean copy = false;
        boolean replace = false;
        List<Bytes> credentials = List.of();
        List<Key> keys = new ArrayList<>(List.of(single));
        while (call.hasNext()) {
            if (call.accept("COPY")) {
                copy = true;
            } else if (call.accept("REPLACE")) {
                replace = true;
            } else if (call.accept("AUTH")) {
                credentials = List.of(call.nextBytes());
            } else if (call.accept("AUTH2")) {
                credentials = List.of(call.nextBytes(), call.nextBytes());
            } else if (!call.accept("KEYS")) {
                throw CommandException.syntax();
            } else if (single.length() > 0) {
                throw CommandException.error(
                        "When using MIGRATE KEYS option, the key argument must be set to the empty"
                                + " string");
            } else {
                keys.clear();
                while (call.hasNext()) {
                    keys.add(call.nextKey());
                }
            }
        }
        long millis = Arguments.parseLong(timeout);
        return new MigrateOptions(
                host,
                port,
                Arguments.parseLong(database),
                millis > 0 ? millis : DEFAULT_TIMEOUT_MILLIS,
                copy,
                replace,
                credentials,
                keys.stream().distinct().toList());
    }

    /** Returns the index of the argument after KEYS, or 0. */
    static int firstListedKey(Request request) {
        for (int i = FIRST_OPTION; i < request.count(); i++) {
            if (request.is(i, "KEYS")) {
                return i + 1;
            }
            i += request.is(i, "AUTH") ? 1 : request.is(i, "AUTH2") ? 2 : 0;
        }
        return 0;
    }
}
