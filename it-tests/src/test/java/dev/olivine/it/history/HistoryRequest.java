package dev.olivine.it.history;

import static dev.olivine.it.harness.Client.request;
import static dev.olivine.it.history.Operation.ABSENT;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.history.Operation.Outcome;

import java.util.List;
import java.util.stream.Stream;

/**
 * The commands of one operation, and the meaning of their last reply.
 *
 * @param value what it writes; null for a read
 * @param expected what a compare-and-set compares with; otherwise null
 */
record HistoryRequest(Action action, String key, String value, String expected) {
    /** The errors that promise that nothing was executed. */
    private static final List<String> REFUSALS =
            List.of("MOVED ", "CLUSTERDOWN ", "TRYAGAIN ", "EXECABORT ");

    private static final String APPEND_SCRIPT =
            "return {redis.call('RPUSH', KEYS[1], ARGV[1]), redis.call('INCR', KEYS[2])}";

    /** When and where a request was sent. */
    record Sending(long start, int port) {}

    /** The key that counts the appends to a list. */
    static String counterOf(String list) {
        return list + ":length";
    }

    /** The bytes of each command. */
    List<String> commands() {
        String counter = counterOf(key);
        return switch (action) {
            case GET -> List.of(request("GET", key));
            case SET -> List.of(request("SET", key, value));
            case COMPARE_AND_SET -> List.of(request("SET", key, value, "IFEQ", expected, "GET"));
            case SWAP_IN_TRANSACTION ->
                    transaction(request("GET", key), request("SET", key, value));
            case LAST -> List.of(request("LINDEX", key, -1));
            case APPEND -> List.of(request("RPUSH", key, value));
            case LAST_IN_TRANSACTION ->
                    transaction(
                            request("LLEN", key),
                            request("GET", counter),
                            request("LINDEX", key, -1));
            case APPEND_IN_TRANSACTION ->
                    transaction(request("RPUSH", key, value), request("INCR", counter));
            case APPEND_IN_SCRIPT ->
                    List.of(request("EVAL", APPEND_SCRIPT, 2, key, counter, value));
        };
    }

    Operation unanswered(Sending sending) {
        return operation(sending, Operation.NEVER, Outcome.UNKNOWN, new Effect(expected, value, 0));
    }

    Operation answered(Sending sending, long end, ParsedReply reply) {
        if (reply.isError() && reply.text().startsWith("UNCERTAIN ")) {
            return unanswered(sending);
        }
        if (reply.isError()) {
            assertThat(REFUSALS).as("%s got %s", this, reply).anyMatch(reply.text()::startsWith);
            return operation(sending, end, Outcome.REFUSED, new Effect(null, value, 0));
        }
        return operation(sending, end, Outcome.DONE, effect(reply));
    }

    private record Effect(String saw, String wrote, long place) {}

    private Effect effect(ParsedReply reply) {
        return switch (action) {
            case GET, LAST -> new Effect(text(reply), null, 0);
            case SET -> new Effect(null, value, 0);
            case COMPARE_AND_SET ->
                    new Effect(text(reply), reply.text().equals(expected) ? value : null, 0);
            case SWAP_IN_TRANSACTION -> new Effect(text(reply.item(0)), value, 0);
            case APPEND -> new Effect(null, value, reply.number());
            case LAST_IN_TRANSACTION -> {
                agreedLength(reply);
                yield new Effect(text(reply.item(2)), null, 0);
            }
            case APPEND_IN_TRANSACTION, APPEND_IN_SCRIPT ->
                    new Effect(null, value, agreedLength(reply));
        };
    }

    private long agreedLength(ParsedReply reply) {
        long count = reply.item(1).isNull() ? 0 : reply.item(1).number();
        assertThat(reply.item(0).number()).as("length beside its count: %s", this).isEqualTo(count);
        return count;
    }

    private Operation operation(Sending sending, long end, Outcome outcome, Effect effect) {
        return new Operation(
                key,
                sending.start(),
                end,
                outcome,
                effect.saw(),
                effect.wrote(),
                effect.place(),
                action + " at node " + sending.port());
    }

    private static String text(ParsedReply reply) {
        return reply.isNull() ? ABSENT : reply.text();
    }

    private static List<String> transaction(String... commands) {
        return Stream.of(List.of(request("MULTI")), List.of(commands), List.of(request("EXEC")))
                .flatMap(List::stream)
                .toList();
    }
}
