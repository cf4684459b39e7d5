package dev.olivine.it.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RFuture;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.event.EntryCreatedListener;
import org.redisson.api.map.event.EntryExpiredListener;
import org.redisson.api.map.event.EntryUpdatedListener;
import org.redisson.config.Config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

@ExtendWith(Fixtures.class)
@SuppressWarnings("LockNotBeforeTry") // Taking and releasing are what is tested.
class RedissonIT {
    private static final long LEASE_MILLIS = 3000;
    private static final long OTHER_THREAD = -1;

    private static ServerProcess server;
    private static RedissonClient redisson;

    @BeforeAll
    static void connect(ServerProcess shared) {
        server = shared;
        Config config = new Config().setLockWatchdogTimeout(LEASE_MILLIS).setMinCleanUpDelay(1);
        config.useSingleServer().setAddress("redis://127.0.0.1:" + server.port());
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        redisson.shutdown(0, 10, SECONDS);
    }

    @Test
    void watchdogRenewsTheLeaseOfAHeldLock() {
        Client client = server.connect();
        RLock lock = redisson.getLock("renewed");
        lock.lock();
        long firstDeadline = client.call("PEXPIRETIME", "renewed").number();
        assertThat(firstDeadline).isPositive();
        Await.until(
                "the lease is renewed",
                () -> client.call("PEXPIRETIME", "renewed").number() > firstDeadline);
        assertThat(lock.isHeldByCurrentThread()).isTrue();
        lock.unlock();
        assertThat(lock.isLocked()).isFalse();
    }

    @Test
    void lockIsReentrantAndPassesToAWaiterOnItsLastRelease() throws Exception {
        Client client = server.connect();
        RLock lock = redisson.getLock("contended");
        // With so long a lease, only the message of the release can wake the waiter.
        lock.lock(1, HOURS);
        lock.lock(1, HOURS);
        RFuture<Void> waiter = lock.lockAsync(1, HOURS, OTHER_THREAD);
        Await.until(
                "the waiter listens",
                () -> !client.call("PUBSUB", "CHANNELS", "*{contended}").items().isEmpty());

        lock.unlock();
        assertThat(lock.getHoldCount()).isOne();
        assertThat(waiter.isDone()).isFalse();
        lock.unlock();
        waiter.get();
        assertThat(lock.isHeldByThread(OTHER_THREAD)).isTrue();
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void mapCacheExpiresEntriesOneByOneAndTellsItsListeners() {
        RMapCache<String, String> cache = redisson.getMapCache("expiring");
        List<String> events = new CopyOnWriteArrayList<>();
        EntryCreatedListener<String, String> created = e -> events.add("created " + e.getKey());
        EntryUpdatedListener<String, String> updated =
                e -> events.add(e.getOldValue() + " became " + e.getValue());
        EntryExpiredListener<String, String> expired = e -> events.add("expired " + e.getValue());
        List.of(created, updated, expired).forEach(cache::addListener);

        cache.put("lasting", "old", 1, HOURS);
        assertThat(cache.put("lasting", "né\0w", 1, HOURS)).isEqualTo("old");
        cache.put("brief", "gone", 50, MILLISECONDS);

        Await.until("four events have come", () -> events.size() >= 4);
        assertThat(events)
                .containsExactlyInAnyOrder(
                        "created lasting", "old became né\0w", "created brief", "expired gone");
        assertThat(cache.readAllMap()).isEqualTo(Map.of("lasting", "né\0w"));
        assertThat(cache.remainTimeToLive("lasting")).isBetween(3_000_000L, 3_600_000L);
    }

    @Test
    void boundedMapCacheDropsItsLeastRecentlyUsedEntry() {
        RMapCache<String, Integer> cache = redisson.getMapCache("bounded");
        cache.setMaxSize(2);
        cache.put("used", 1);
        cache.put("unused", 2);
        Await.passingOf(2);
        assertThat(cache.get("used")).isOne();
        cache.put("new", 3);
        assertThat(cache.readAllKeySet()).containsExactlyInAnyOrder("used", "new");
    }

    @Test
    void rateLimiterGrantsItsPermitsAndNoMore() {
        RRateLimiter limiter = redisson.getRateLimiter("hourly");
        assertThat(limiter.trySetRate(RateType.OVERALL, 5, Duration.ofHours(1))).isTrue();
        assertThat(limiter.tryAcquire(3)).isTrue();
        assertThat(limiter.tryAcquire(3)).isFalse();
        assertThat(limiter.availablePermits()).isEqualTo(2);
        assertThat(limiter.tryAcquire(2)).isTrue();
        assertThat(limiter.tryAcquire()).isFalse();
    }

    @Test
    void rateLimiterGetsItsPermitsBack() {
        RRateLimiter limiter = redisson.getRateLimiter("brisk");
        limiter.trySetRate(RateType.OVERALL, 2, Duration.ofMillis(100));
        assertThat(limiter.tryAcquire(2)).isTrue();
        assertThat(limiter.tryAcquire(2, Duration.ofSeconds(30))).isTrue();
    }

    @Test
    @SuppressWarnings("deprecation") // Its successor is not in Redisson's open-source edition.
    void delayedQueueHandsOverOnlyWhatIsDue() throws InterruptedException {
        RBlockingQueue<String> due = redisson.getBlockingQueue("mail");
        RDelayedQueue<String> delayed = redisson.getDelayedQueue(due);
        delayed.offer("next hour", 1, HOURS);
        delayed.offer("cancelled", 1, HOURS);
        delayed.offer("first", 50, MILLISECONDS);
        delayed.offer("second", 150, MILLISECONDS);
        assertThat(delayed.remove("cancelled")).isTrue();

        assertThat(due.poll(30, SECONDS)).isEqualTo("first");
        assertThat(due.poll(30, SECONDS)).isEqualTo("second");
        assertThat(due.readAll()).isEmpty();
        assertThat(delayed.readAll()).containsExactly("next hour");
        delayed.destroy();
    }
}
