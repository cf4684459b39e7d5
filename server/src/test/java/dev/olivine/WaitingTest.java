package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Blocking commands and pub/sub, for callers in the server's own process. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WaitingTest {
    @Test
    void aBlockedCallerIsServedByAnotherThreadsPush() throws Exception {
        try (Olivine db = open()) {
            Future<Object> popped = blocked(db, () -> db.executeText("BLPOP", "queue", 0));
            db.execute("RPUSH", "queue", "job");
            assertThat(popped.get()).isEqualTo(List.of("queue", "job"));
        }
    }

    @Test
    void aTimeoutPassesThoughTheClockStandsStill() {
        try (Olivine db = open()) {
            assertThat(db.execute("BLPOP", "queue", 0.01)).isNull();
        }
    }

    @Test
    void closingTheStoreEndsAWait() {
        Olivine db = open();
        Future<Object> popped = blocked(db, () -> db.execute("BLPOP", "queue", 3600));
        db.close();
        assertThatThrownBy(popped::get).hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void closingASessionEndsItsWaitAndTakesNothing() {
        try (Olivine db = open()) {
            Session session = db.session();
            Future<Object> popped = blocked(db, () -> session.execute("BLPOP", "queue", 0));
            session.close();
            db.execute("RPUSH", "queue", "job");
            assertThatThrownBy(popped::get).hasCauseInstanceOf(IllegalStateException.class);
            assertThat(db.execute("LLEN", "queue")).isEqualTo(1L);
        }
    }

    @Test
    void publishingWorksButSubscribingNeedsAConnection() {
        try (Olivine db = open();
                Session session = db.session()) {
            assertThat(db.execute("PUBLISH", "news", "hello")).isEqualTo(0L);
            assertThatThrownBy(() -> session.execute("SUBSCRIBE", "news"))
                    .isInstanceOf(OlivineException.class)
                    .hasMessageContaining("need a connection");
        }
    }

    private static Olivine open() {
        return Olivine.builder().clock(InstantSource.fixed(Instant.EPOCH)).start();
    }

    private static Future<Object> blocked(Olivine db, Callable<Object> command) {
        FutureTask<Object> task = new FutureTask<>(command);
        Thread.ofPlatform().daemon().start(task);
        while (!String.valueOf(db.executeText("INFO", "clients")).contains("blocked_clients:1")) {
            LockSupport.parkNanos(1_000_000);
        }
        return task;
    }
}
