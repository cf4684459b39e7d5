package dev.olivine.storage.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.CopyOnWriteToken;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What a stream remembers of its producers, against plain maps, while it is forked. */
class IdempotencyStateTest {
    private static final int PRODUCERS = 5;
    private static final int DURATION_MILLIS = 1000;

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 100})
    void forksKeepWhatTheyWereGivenAndSweepsFreeAllThatExpired(int maxSize) {
        Random random = new Random(maxSize);
        IdempotencyState state =
                new IdempotencyState(new CopyOnWriteToken(), new IdempotencyLimits(1, maxSize));
        long whenEmpty = state.heapBytes();
        List<IdempotentMessage> model = new ArrayList<>();
        long now = 0;
        for (int round = 0; round < 30; round++) {
            IdempotencyState fork = state.fork(new CopyOnWriteToken(), new CopyOnWriteToken());
            List<IdempotentMessage> atFork = List.copyOf(model);
            long forkMillis = now;
            for (int step = 0; step < 600; step++) {
                now += random.nextInt(1000) == 0 ? DURATION_MILLIS : random.nextInt(2);
                IdempotentMessage message =
                        new IdempotentMessage(
                                word(random.nextInt(PRODUCERS)),
                                word(random.nextInt(3 * maxSize)),
                                new StreamId(now, step));
                state.remember(message, now);
                remember(model, message, maxSize);
                if (state.advanceSweep(now)) {
                    state.sweep(now);
                }
            }
            assertHolds(fork, atFork, forkMillis);
            assertHolds(state, model, now);
        }
        for (int step = 0; step < 100; step++) {
            if (state.advanceSweep(now + DURATION_MILLIS)) {
                state.sweep(now + DURATION_MILLIS);
            }
        }
        assertThat(state.heapBytes()).isEqualTo(whenEmpty);
    }

    private static void remember(
            List<IdempotentMessage> model, IdempotentMessage message, int maxSize) {
        model.removeIf(
                old ->
                        old.producer().equals(message.producer())
                                && old.name().equals(message.name()));
        model.add(message);
        List<IdempotentMessage> its =
                model.stream().filter(each -> each.producer().equals(message.producer())).toList();
        if (its.size() > maxSize) {
            model.remove(its.getFirst());
        }
    }

    private static void assertHolds(
            IdempotencyState state, List<IdempotentMessage> model, long now) {
        List<IdempotentMessage> found = new ArrayList<>();
        for (int producer = 0; producer < PRODUCERS; producer++) {
            for (int name = 0; name < 3 * state.limits().maxSize(); name++) {
                StreamId id = state.find(word(producer), word(name), now);
                if (id != null) {
                    found.add(new IdempotentMessage(word(producer), word(name), id));
                }
            }
        }
        assertThat(found)
                .containsExactlyInAnyOrderElementsOf(
                        model.stream()
                                .filter(each -> each.id().millis() > now - DURATION_MILLIS)
                                .toList());
        assertThat(state.tracked(now).messages()).isEqualTo(found.size());
    }

    private static Bytes word(int number) {
        return Bytes.of(Integer.toString(number));
    }
}
