package dev.olivine.server.frontend.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.session.SchedulerFairness;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

class SchedulingTest {
    private final SchedulerFairness fairness = new SchedulerFairness();
    private volatile boolean stopped;
    private int polls;
    private int available;

    private final InputPolling polling =
            new InputPolling(
                    new InputStream() {
                        @Override
                        public int available() {
                            polls++;
                            return available;
                        }

                        @Override
                        public int read() {
                            return -1;
                        }

                        @Override
                        public int read(byte[] target, int offset, int length) {
                            return -1;
                        }
                    },
                    fairness);

    @Test
    void threadsThatAlwaysHaveWorkDoNotStarveOneThatAPlatformThreadStarts() throws Exception {
        int busy = 8 * Runtime.getRuntime().availableProcessors();
        CountDownLatch running = new CountDownLatch(busy);
        CountDownLatch ran = new CountDownLatch(1);
        try {
            // Started from a virtual thread, they begin in a carrier's own queue.
            Thread.startVirtualThread(
                    () -> {
                        for (int i = 0; i < busy; i++) {
                            Thread.startVirtualThread(() -> serveUntilStopped(running));
                        }
                    });
            assertThat(running.await(30, TimeUnit.SECONDS)).isTrue();
            Thread.startVirtualThread(ran::countDown);
            assertThat(ran.await(30, TimeUnit.SECONDS)).isTrue();
        } finally {
            stopped = true;
        }
    }

    @Test
    void pollingThatFindsNothingBecomesRareAndComesBackOnceItPays() throws IOException {
        assertThat(readsThatPoll(5000)).isBetween(1, 20);
        available = 1;
        assertThat(readsThatPoll(5000)).isGreaterThan(1000);
    }

    private void serveUntilStopped(CountDownLatch running) {
        running.countDown();
        while (!stopped) {
            fairness.beforeWrite();
            fairness.afterWrite(System.nanoTime());
        }
    }

    private int readsThatPoll(int reads) throws IOException {
        int polled = 0;
        for (int i = 0; i < reads; i++) {
            int before = polls;
            polling.poll(System.nanoTime());
            polled += polls > before ? 1 : 0;
        }
        return polled;
    }
}
