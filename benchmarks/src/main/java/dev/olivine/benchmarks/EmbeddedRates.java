package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.Olivine;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * For {@link InProcessSections}: calls the embedded API from one thread, with random keys. It takes
 * a number of rounds and the milliseconds of each, and prints a line a round: the call, and its
 * rate.
 */
final class EmbeddedRates {
    private static final int KEYS = 200_000;
    private static final int WARM_UP_ROUNDS = 4;
    private static final int CALLS_PER_CLOCK_READ = 1000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final byte[][] keys = new byte[KEYS][];
    private final byte[][] values = new byte[97][];
    private final int rounds;
    private final long turnNanos;

    private EmbeddedRates(int rounds, long turnMillis) {
        this.rounds = rounds;
        turnNanos = turnMillis * 1_000_000;
        for (int i = 0; i < keys.length; i++) {
            keys[i] = ("key:" + (100_000_000_000L + i)).getBytes(US_ASCII);
        }
        for (int i = 0; i < values.length; i++) {
            values[i] = "v".repeat(16 + i).getBytes(US_ASCII);
        }
    }

    public static void main(String[] args) throws IOException {
        EmbeddedRates rates = new EmbeddedRates(Integer.parseInt(args[0]), Long.parseLong(args[1]));
        try (Olivine db = Olivine.builder().start()) {
            rates.measureWrites("put", key -> db.put(key, rates.value()));
            rates.measure("get", key -> Objects.requireNonNull(db.get(key)));
            db.execute("FLUSHALL");
            rates.measureWrites(
                    "execute HSET", key -> db.execute("HSET", key, "name", rates.value()));
        }
        try (Olivine db = Olivine.open(Files.createTempDirectory("embedded"))) {
            rates.measureWrites("put with the log", key -> db.put(key, rates.value()));
        }
    }

    private byte[] value() {
        return values[random.nextInt(values.length)];
    }

    private void measureWrites(String name, Consumer<byte[]> call) {
        for (byte[] key : keys) {
            call.accept(key);
        }
        measure(name, call);
    }

    private void measure(String name, Consumer<byte[]> call) {
        for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
            long start = System.nanoTime();
            long calls = 0;
            for (; System.nanoTime() - start < turnNanos; calls += CALLS_PER_CLOCK_READ) {
                for (int i = 0; i < CALLS_PER_CLOCK_READ; i++) {
                    call.accept(keys[random.nextInt(KEYS)]);
                }
            }
            if (round >= 0) {
                System.out.println(name + "\t" + calls * 1e9 / (System.nanoTime() - start));
            }
        }
    }
}
