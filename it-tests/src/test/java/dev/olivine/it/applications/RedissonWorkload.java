package dev.olivine.it.applications;

import static java.util.concurrent.TimeUnit.HOURS;

import org.redisson.Redisson;
import org.redisson.api.EvictionMode;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RCountDownLatch;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RListMultimapCache;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RSemaphore;
import org.redisson.api.RSetCache;
import org.redisson.api.RTimeSeries;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.event.EntryCreatedListener;
import org.redisson.config.Config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Uses the objects of Redisson that are built on scripts. It checks nothing itself. */
@SuppressWarnings({"LockNotBeforeTry", "CheckReturnValue", "deprecation"})
final class RedissonWorkload {
    private static final long OTHER_THREAD = -1;
    private static final Duration HOUR = Duration.ofHours(1);

    private final RedissonClient redisson;

    private RedissonWorkload(RedissonClient redisson) {
        this.redisson = redisson;
    }

    static void run(int port) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
        RedissonWorkload workload = new RedissonWorkload(Redisson.create(config));
        try {
            workload.locks();
            workload.mapCaches();
            workload.rateLimiters();
            workload.semaphores();
            workload.collections();
        } finally {
            workload.redisson.shutdown(0, 10, TimeUnit.SECONDS);
        }
    }

    private void locks() {
        RReadWriteLock shared = redisson.getReadWriteLock("shared");
        for (RLock lock :
                List.of(
                        redisson.getLock("plain"),
                        redisson.getFairLock("fair"),
                        redisson.getSpinLock("spinning"),
                        redisson.getFencedLock("fenced"),
                        shared.writeLock(),
                        shared.readLock())) {
            lock.lock(1, HOURS);
            lock.lock();
            lock.tryLockAsync(OTHER_THREAD).toCompletableFuture().join();
            lock.remainTimeToLive();
            lock.unlock();
            lock.unlock();
            lock.tryLockAsync(OTHER_THREAD).toCompletableFuture().join();
            lock.isLocked();
            lock.forceUnlock();
        }
    }

    private void mapCaches() {
        for (EvictionMode mode : EvictionMode.values()) {
            RMapCache<String, Object> cache = redisson.getMapCache("cache by " + mode);
            EntryCreatedListener<String, Object> listener = _ -> {};
            cache.addListener(listener);
            cache.setMaxSize(6, mode);
            for (int i = 0; i < 12; i++) {
                cache.put("key" + i % 9, "né\0w" + i, i % 3, HOURS, i % 2, HOURS);
                cache.get("key" + i / 2);
                cache.putIfAbsent("key" + i / 3, i, 1, HOURS);
                cache.fastPut("fast" + i % 2, List.of(i));
                cache.replace("key" + i % 9, i);
                cache.remainTimeToLive("key" + i);
            }
            cache.putAll(Map.of("a", 1, "b", 2), 1, HOURS);
            cache.getAll(Set.of("a", "b", "missing"));
            cache.expireEntry("a", HOUR, HOUR);
            cache.containsValue(2);
            cache.remove("b", 2);
            cache.fastRemove("fast0", "missing");
            cache.readAllEntrySet();
            cache.readAllValues();
            cache.expire(HOUR);
        }
    }

    private void rateLimiters() {
        for (RateType type : RateType.values()) {
            RRateLimiter limiter = redisson.getRateLimiter("limiter " + type);
            limiter.trySetRate(type, 20, Duration.ofMillis(5));
            for (int i = 0; i < 40; i++) {
                limiter.tryAcquire(1 + i % 7);
                limiter.availablePermits();
            }
            limiter.setRate(type, 3, HOUR);
            limiter.tryAcquire(2);
            limiter.tryAcquire(2);
        }
    }

    private void semaphores() {
        RSemaphore semaphore = redisson.getSemaphore("semaphore");
        semaphore.trySetPermits(3);
        semaphore.tryAcquire(2);
        semaphore.tryAcquire(2);
        semaphore.release();
        semaphore.addPermits(4);
        semaphore.drainPermits();

        RPermitExpirableSemaphore leases = redisson.getPermitExpirableSemaphore("leases");
        leases.trySetPermits(2);
        String first = leases.tryAcquire();
        leases.tryAcquire();
        leases.tryAcquire();
        leases.updateLeaseTime(first, 1, HOURS);
        leases.tryRelease(first);
        leases.setPermits(5);
        leases.availablePermits();

        RCountDownLatch latch = redisson.getCountDownLatch("latch");
        latch.trySetCount(2);
        latch.countDown();
    }

    private void collections() {
        RDelayedQueue<String> delayed = redisson.getDelayedQueue(redisson.getQueue("due"));
        RSetCache<Integer> set = redisson.getSetCache("set");
        RListMultimapCache<String, Integer> multimap = redisson.getListMultimapCache("multimap");
        RTimeSeries<Integer, String> series = redisson.getTimeSeries("series");
        RBloomFilter<Integer> filter = redisson.getBloomFilter("filter");
        filter.tryInit(100, 0.01);
        for (int i = 0; i < 8; i++) {
            delayed.offer("mail" + i, i % 3, HOURS);
            set.add(i % 5, 1, HOURS);
            multimap.put("key" + i % 3, i);
            series.add(i, i * i, "label" + i);
            filter.add(i);
        }
        delayed.remove("mail4");
        delayed.readAll();
        set.containsAll(List.of(1, 9));
        multimap.expireKey("key1", 1, HOURS);
        multimap.removeAll("key2");
        series.entryRange(2, 6);
        series.pollFirst(2);
        filter.contains(List.of(1, 20, 3));
        delayed.destroy();
    }
}
