package dev.olivine.server.commands.streams;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.collections.BlockingTimeout;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The arguments of XREAD and XREADGROUP.
 *
 * @param member the group and consumer, or null for XREAD
 * @param count the most entries to return from each stream
 * @param timeoutMillis how long to block: 0 for ever, or {@link #NO_WAIT} for not at all
 * @param claimIdleMillis how long a pending entry must be idle to be claimed, or {@link #NO_CLAIM}
 * @param ids the unparsed ID for each key
 */
record ReadOptions(
        @Nullable ConsumerName member,
        long count,
        long timeoutMillis,
        boolean needsAck,
        long claimIdleMillis,
        List<Key> keys,
        List<Bytes> ids) {
    static final long NO_WAIT = -1;
    static final long NO_CLAIM = -1;

    record ConsumerName(Bytes group, Bytes consumer) {}

    /**
     * Returns the index of the first key, or 0. It skips option values, which may be "streams" too.
     */
    static int firstKey(Request request) {
        for (int at = 1; at < request.count() - 1; at++) {
            if (request.is(at, "STREAMS")) {
                return at + 1;
            }
            at += request.is(at, "GROUP") ? 2 : request.is(at, "NOACK") ? 0 : 1;
        }
        return 0;
    }

    static ReadOptions parse(Call call, boolean inGroup) {
        ConsumerName member = null;
        long count = 0;
        long timeout = NO_WAIT;
        boolean needsAck = true;
        long claimIdle = NO_CLAIM;
        while (!StreamCommandSupport.acceptOption(call, "STREAMS")) {
            if (StreamCommandSupport.acceptOption(call, "BLOCK")) {
                timeout = BlockingTimeout.nextMillis(call);
            } else if (StreamCommandSupport.acceptOption(call, "COUNT")) {
                count = call.nextLong();
            } else if (call.remaining() > 2 && call.accept("GROUP")) {
                requireGroup(inGroup, "GROUP");
                member = new ConsumerName(call.nextBytes(), call.nextBytes());
            } else if (StreamCommandSupport.acceptOption(call, "CLAIM")) {
                requireGroup(inGroup, "CLAIM");
                claimIdle = call.nextLong("min-idle-time is not an integer or out of range");
                if (claimIdle < 0) {
                    throw CommandException.error("min-idle-time must be a positive integer");
                }
            } else if (call.accept("NOACK")) {
                requireGroup(inGroup, "NOACK");
                needsAck = false;
            } else {
                throw CommandException.syntax();
            }
        }
        if (call.remaining() % 2 != 0) {
            throw CommandException.error(
                    "Unbalanced '%s' list of streams: for each stream key an ID or '%s' must be specified."
                            .formatted(inGroup ? "xreadgroup" : "xread", inGroup ? ">" : "$"));
        } else if (inGroup && member == null) {
            throw CommandException.error("Missing GROUP option for XREADGROUP");
        }
        List<Key> keys = CountArguments.nextKeys(call, call.remaining() / 2);
        List<Bytes> ids = new ArrayList<>(keys.size());
        while (call.hasNext()) {
            ids.add(call.nextBytes());
        }
        return new ReadOptions(
                member,
                count > 0 ? count : Long.MAX_VALUE,
                timeout,
                needsAck,
                claimIdle,
                keys,
                ids);
    }

    boolean claims() {
        return claimIdleMillis != NO_CLAIM;
    }

    /** Returns the XREADGROUP that has these options, but waits for another time. */
    Request withTimeout(long millis) {
        ConsumerName name = Objects.requireNonNull(member);
        List<Bytes> words =
                new ArrayList<>(
                        List.of(
                                Bytes.of("XREADGROUP"),
                                Bytes.of("GROUP"),
                                name.group(),
                                name.consumer()));
        words.addAll(List.of(Bytes.of("COUNT"), StreamCommandSupport.number(count)));
        words.addAll(List.of(Bytes.of("BLOCK"), StreamCommandSupport.number(millis)));
        words.addAll(List.of(Bytes.of("CLAIM"), StreamCommandSupport.number(claimIdleMillis)));
        if (!needsAck) {
            words.add(Bytes.of("NOACK"));
        }
        words.add(Bytes.of("STREAMS"));
        words.addAll(keys);
        words.addAll(ids);
        return Request.of(words.stream().map(Bytes::toArray).toList());
    }

    private static void requireGroup(boolean inGroup, String option) {
        if (!inGroup) {
            throw CommandException.error(
                    "The %s option is only supported by XREADGROUP. You called XREAD instead."
                            .formatted(option));
        }
    }
}
