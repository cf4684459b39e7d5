package dev.olivine.server.commands.hashes;

import dev.olivine.protocol.Request;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Redis takes a hash command's options after its fields too, and logs and propagates them there.
 * Valkey refuses that order from clients, and so does Olivine.
 */
final class RedisArgumentOrder {
    private RedisArgumentOrder() {}

    /** Returns a request from a peer's log or stream, in the order of words that commands read. */
    static Request inUsualOrder(Request request, int wordsPerField) {
        for (int at = 2; at < request.count() - 1; at++) {
            if (request.is(at, "FIELDS")) {
                String count = request.text(at + 1, 10);
                long end =
                        count.matches("\\d+")
                                ? at + 2 + wordsPerField * Long.parseLong(count)
                                : Long.MAX_VALUE;
                return end < request.count() ? withTailAt(request, at, (int) end) : request;
            }
        }
        return request;
    }

    private static Request withTailAt(Request request, int place, int tail) {
        List<byte[]> words = new ArrayList<>();
        for (int i = 0; i < request.count(); i++) {
            words.add(
                    Arrays.copyOfRange(
                            request.data(),
                            request.offset(i),
                            request.offset(i) + request.length(i)));
        }
        Collections.rotate(words.subList(place, words.size()), words.size() - tail);
        return Request.of(words);
    }
}
