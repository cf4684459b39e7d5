package dev.olivine.server.commands.sort;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.LIST;
import static dev.olivine.server.dispatch.api.AclCategory.SET;
import static dev.olivine.server.dispatch.api.AclCategory.SORTEDSET;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.NeededValues;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.WrongTypeException;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.ListValue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** SORT and SORT_RO. */
public final class SortCommands {
    private static final String OPTIONS =
            " key [BY pattern] [LIMIT offset count] [GET pattern]... [ASC | DESC] [ALPHA]";

    /** Estimated heap overhead for each element that STORE keeps, in the result and in the list. */
    private static final int ELEMENT_BYTES = 80;

    /** The shortest reply for an element: RESP3's null. */
    private static final int MIN_REPLY_BYTES = 3;

    private static final Bytes RPUSH = Bytes.of("RPUSH");

    private SortCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "generic",
                declare(write("sort" + OPTIONS + " [STORE destination]"), true)
                        .keys(new KeySpec.Found(OVERWRITE, SortKeys::destination))
                        .grows()
                        .notifies("sortstore")
                        .summary(
                                "Sorts a list, set or sorted set, and returns the result or stores"
                                        + " it as a list.")
                        .runsWithServer(call -> run(call, true)),
                declare(read("sort_ro" + OPTIONS), false)
                        .summary("Sorts as SORT does, but cannot store.")
                        .runsWithServer(call -> run(call, false)));
    }

    private static CommandBuilder declare(CommandBuilder command, boolean mayStore) {
        return command.minArity(2)
                .key(READ)
                // This spec stands for the keys that patterns make, which are not in the request.
                .keys(new KeySpec.Found(READ, _ -> 0))
                .reaches(SortKeys::checkPatterns)
                .locksEveryShardIf(SortKeys::dependOnElements)
                .readsValues((call, fetcher) -> requestValues(call, fetcher, mayStore))
                .in(SET, SORTEDSET, LIST, DANGEROUS)
                .differs(
                        "ALPHA compares bytes, whatever the locale. `-OOM` if the work does not fit"
                                + " in memory.");
    }

    private static void run(ServerCall call, boolean mayStore) {
        SortOptions options = new SortOptions(call, mayStore);
        SortLookups lookups = new SortLookups(call, call.db()::read);
        List<Bytes> elements =
                new ElementSorter(call, options, lookups, lookups.source(options.source)).run();
        if (options.destination == null) {
            reply(call, elements, options.gets, lookups);
        } else {
            List<Bytes> result = copy(call, elements, options.gets, lookups);
            boolean logsResult = lookups.hasReadExpiringField();
            if (logsResult) {
                call.memory()
                        .requireForLog(
                                2L * options.destination.length()
                                        + result.stream().mapToLong(Bytes::length).sum());
            }
            // Storing may log that the old value has expired, which must come before the new one.
            store(call, options.destination, result);
            if (logsResult) {
                logResult(call, options.destination, result);
            }
        }
    }

    private static void reply(
            ServerCall call, List<Bytes> elements, List<SortPattern> gets, SortLookups lookups) {
        long count = (long) elements.size() * gets.size();
        call.memory().requireForReply(count * MIN_REPLY_BYTES);
        // If the count is clamped, the reply overflows and is discarded anyway.
        call.reply().array(Math.clamp(count, 0, Integer.MAX_VALUE));
        for (Bytes element : elements) {
            for (SortPattern get : gets) {
                Bytes value = lookups.value(get, element);
                if (value == null) {
                    call.reply().nil();
                } else {
                    call.reply().bulk(value);
                }
            }
            call.memory().requireReplyFits();
        }
    }

    /**
     * Copies the result out of the keys that it came from, since the destination may be one of
     * them.
     */
    private static List<Bytes> copy(
            ServerCall call, List<Bytes> elements, List<SortPattern> gets, SortLookups lookups) {
        call.memory().spend((long) elements.size() * gets.size() * ELEMENT_BYTES);
        List<Bytes> result = new ArrayList<>();
        for (Bytes element : elements) {
            for (SortPattern get : gets) {
                Bytes value = lookups.value(get, element);
                if (value != null) {
                    call.memory().spend(ArraySizes.heapBytesOfCopy(value.length()));
                    call.memory().spendOnCopy(value.length(), 0);
                }
                result.add(value == null ? Bytes.EMPTY : Bytes.of(value.toArray()));
            }
        }
        return result;
    }

    /**
     * Logs the result instead of the request, which Redis would replay without expired hash fields.
     */
    private static void logResult(ServerCall call, Key destination, List<Bytes> result) {

        call.effects().logAs(UnitOfWork.DEL, destination);
        if (!result.isEmpty()) {
            call.effects()
                    .logAs(
                            Stream.concat(Stream.of(RPUSH, destination), result.stream())
                                    .toArray(Bytes[]::new));
        }
    }

    private static void store(ServerCall call, Key destination, List<Bytes> result) {
        if (result.isEmpty()) {
            call.db().delete(destination);
        }
        ListValue list = call.db().overwriting().list(destination);
        list.beginFilling();
        result.forEach(element -> list.push(false, element));
        list.endFilling();
        call.reply().integer(result.size());
    }

    /** Requests the on-disk strings that SORT needs: first BY's weights, and then GET's values. */
    private static void requestValues(ServerCall call, NeededValues fetcher, boolean mayStore) {
        if (!SortKeys.dependOnElements(call.request())) {
            return;
        }
        SortOptions options = new SortOptions(call, mayStore);
        SortLookups lookups = new SortLookups(call, call.db()::find);
        Consumer<Bytes> requestGets =
                element -> options.gets.forEach(get -> lookups.name(get, element, fetcher));
        try {
            CollectionValue source = lookups.source(options.source);
            ElementSorter sorter = new ElementSorter(call, options, lookups, source);
            if (options.sorts && options.by.namesStrings()) {
                sorter.visitAll(element -> lookups.name(options.by, element, fetcher));
            }
            if (options.gets.stream().noneMatch(SortPattern::namesStrings)) {
                return;
            }
            int kept = options.to(source.size()) - options.from(source.size());
            // Reject an oversized result now, before looking up every element.
            call.memory().requireForReply((long) kept * options.gets.size() * MIN_REPLY_BYTES);
            if (kept == source.size()) {
                sorter.visitAll(requestGets);
            } else if (fetcher.missingBytes() == 0) {
                sorter.run().forEach(requestGets);
            }
        } catch (WrongTypeException | UnreadableValueException e) {
            // The command itself will hit the same error and report it.
        }
    }
}
