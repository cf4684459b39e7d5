package dev.olivine.server.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestLimits;
import dev.olivine.protocol.RequestReader;
import dev.olivine.protocol.RespWriter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** No test here ticks the pool unless it says so, so a deadlock would never be broken. */
@Timeout(60)
class MemoryWaitersTest {
    private static final int MB = 1 << 20;

    private final ClientMemoryPool pool = new ClientMemoryPool(8 * MB);

    @Test
    void requestsThatArriveTogetherAndDoNotFitTogetherAreAllRead() throws Exception {
        Random random = new Random(1);
        List<Future<Integer>> received = new ArrayList<>();
        List<Integer> sizes = random.ints(40, 20_000, 2 * MB).boxed().toList();
        for (int size : sizes) {
            received.add(start(() -> receive(Request.of(List.of(new byte[3], new byte[size])))));
        }
        for (int i = 0; i < sizes.size(); i++) {
            assertThat(received.get(i).get()).isEqualTo(sizes.get(i));
        }
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void aWaitEndsWhenAnotherClientReleasesItsMemory() throws Exception {
        ClientMemoryAccount holder = holding(6 * MB);
        Future<Boolean> granted = waitFor(holding(0), MB / 2, 2 * MB);
        holder.release(6 * MB);
        assertThat(granted.get()).isTrue();
        assertThat(pool.usedBytes()).isEqualTo(MB / 2);
    }

    @Test
    void ofTwoThatOutgrowTheirEstimatesOneIsRefusedAndTheOtherGoesOn() throws Exception {
        ClientMemoryAccount first = holding(3 * MB);
        ClientMemoryAccount second = holding(3 * MB);
        Future<Boolean> firstGranted = waitFor(first, 3 * MB, 3 * MB);
        Future<Boolean> secondGranted = waitFor(second, 3 * MB, 3 * MB);
        for (int tick = 0; tick < MemoryWaiters.STALLED_TICKS; tick++) {
            assertThat(pool.waiting()).isEqualTo(2);
            pool.tick();
        }
        assertThat(firstGranted.get()).isFalse();
        first.close();
        assertThat(secondGranted.get()).isTrue();
    }

    @Test
    void whatCouldNeverFitIsRefusedAtOnce() {
        assertThat(holding(4 * MB).awaitRoom(4 * MB, 4 * MB)).isFalse();
    }

    @Test
    void aClientThatIsKilledStopsWaiting() throws Exception {
        holding(6 * MB);
        ClientMemoryAccount killed = holding(0);
        Future<Boolean> granted = waitFor(killed, MB, 2 * MB);
        killed.stopWaiting();
        assertThat(granted.get()).isFalse();
    }

    @Test
    void aReplyThatOverflowedKeepsThoseBeforeItWhileItWaits() throws Exception {
        ClientMemoryAccount holder = holding(6 * MB);
        RespWriter replies = new RespWriter(holding(0));
        replies.ok();
        replies.bulk(new byte[2 * MB]);
        assertThat(replies.overflowed()).isTrue();
        Future<Boolean> granted = start(() -> replies.awaitRoomToRepeat(5, 0));
        awaitWaiters(1, granted);
        holder.close();
        assertThat(granted.get()).isTrue();
        replies.bulk(new byte[2 * MB]);
        assertThat(replies.overflowed()).isFalse();
        assertThat(replies.buffer()).startsWith('+', 'O', 'K', '\r', '\n', '$', '2');
    }

    @Test
    void aReplyThatNeverFitsBesideWhatItsCommandHoldsIsNotRepeated() {
        ClientMemoryAccount account = holding(4 * MB);
        RespWriter replies = new RespWriter(account);
        replies.bulk(new byte[4 * MB]);
        account.release(4 * MB);
        assertThat(replies.awaitRoomToRepeat(0, 0)).isFalse();
    }

    @Test
    void aReplyWhoseRoomIsGoneEachTimeIsRefusedInTheEnd() {
        RespWriter replies = new RespWriter(holding(0));
        int repeats = 0;
        do {
            assertThat(repeats).isLessThan(1000);
            ClientMemoryAccount other = holding(7 * MB);
            replies.reserve(MB);
            other.close();
        } while (replies.awaitRoomToRepeat(0, repeats++));
        assertThat(replies.overflowed()).isTrue();
    }

    @Test
    void aWaiterThatReleasesDoNotHelpStopsHoldingOthersBack() throws Exception {
        holding(4 * MB);
        Future<Boolean> tooLarge = waitFor(holding(0), MB, 6 * MB);
        tickWhileOthersRelease(MemoryWaiters.STALLED_TICKS);
        Future<Boolean> small = waitFor(holding(0), MB / 8, MB / 8);
        tickWhileOthersRelease(MemoryWaiters.STALLED_TICKS);
        assertThat(pool.waiting()).isEqualTo(1);
        assertThat(small.get()).isTrue();
        assertThat(tooLarge).isNotDone();
    }

    @Test
    void theStepsOfOneRequestShareOneTimeLimit() throws Exception {
        holding(4 * MB);
        Future<Integer> received =
                start(() -> receive(Request.of(List.of(new byte[3], new byte[2 * MB]))));
        awaitWaiters(1, received);
        tickWhileOthersRelease(MemoryWaiters.MAX_TICKS);
        assertThatThrownBy(() -> received.get(20, TimeUnit.SECONDS))
                .hasCauseInstanceOf(ProtocolException.class);
    }

    @Test
    void idleConnectionsLeaveRoomForRequests() {
        int connections = 0;
        while (holding(0).reserveFixed(8192)) {
            connections++;
        }
        assertThat(connections).isEqualTo(7 * MB / 8192);
        assertThat(holding(0).reserve(100_000)).isTrue();
    }

    @Test
    void largeBuffersThatIdleClientsKeepDoNotDenyOthersSmallOnes() {
        holding(2 * MB);
        assertThat(holding(0).mayKeep(128 * 1024)).isFalse();
        assertThat(holding(0).mayKeep(16 * 1024)).isTrue();
    }

    private void tickWhileOthersRelease(int ticks) {
        for (int tick = 0; tick < ticks; tick++) {
            holding(MB / 8).close();
            pool.tick();
        }
    }

    private ClientMemoryAccount holding(long bytes) {
        ClientMemoryAccount account = new ClientMemoryAccount(pool);
        account.charge(bytes);
        return account;
    }

    private Future<Boolean> waitFor(ClientMemoryAccount account, long bytes, long expectedBytes) {
        int before = pool.waiting();
        Future<Boolean> granted = start(() -> account.awaitRoom(bytes, expectedBytes));
        awaitWaiters(before + 1, granted);
        return granted;
    }

    private void awaitWaiters(int count, Future<?> latest) {
        while (pool.waiting() < count) {
            assertThat(latest).isNotDone();
            Thread.onSpinWait();
        }
    }

    /** Reads a request in small pieces, and lets the other readers run after each. */
    @SuppressWarnings({"ThreadPriorityCheck", "UnsynchronizedOverridesSynchronized"})
    private int receive(Request sent) throws IOException, ProtocolException {
        InputStream in =
                new ByteArrayInputStream(sent.data()) {
                    @Override
                    public int read(byte[] target, int offset, int length) {
                        Thread.yield();
                        return super.read(target, offset, Math.min(length, 30_000));
                    }
                };
        ClientMemoryAccount account = holding(0);
        RequestReader reader = RequestReader.forClient(RequestLimits.NONE, account);
        Request request = null;
        while (request == null) {
            reader.fill(in);
            request = reader.next();
            assertThat(pool.usedBytes()).isLessThanOrEqualTo(pool.capacity());
        }
        account.close();
        return request.length(1);
    }

    private static <T> Future<T> start(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofVirtual().start(task);
        return task;
    }
}
