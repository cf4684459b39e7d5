package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

class CursorTest {
    private static final String ALPHABET = "\0a\u007f\u0080\u00ff";

    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void seeksAndRangesMatchASortedMapAsItWasAtTheOpening(boolean onDisk) {
        Random random = new Random(1);
        NavigableMap<String, String> model = new TreeMap<>();
        int compared = 0;
        try (Olivine db = onDisk ? onDisk() : Olivine.builder().start()) {
            for (int round = 0; round < 150; round++) {
                String low = name(random, 1);
                String prefix = name(random, 1);
                boolean descending = random.nextBoolean();
                NavigableMap<String, String> expected = new TreeMap<>(model.tailMap(low, true));
                expected.keySet().removeIf(key -> !key.startsWith(prefix));
                expected = descending ? expected.descendingMap() : expected;
                Query query = db.query().from(bytes(low)).prefix(bytes(prefix));
                try (Cursor cursor = (descending ? query.descending() : query).open()) {
                    change(db, model, random);
                    if (onDisk && round % 10 == 0) {
                        db.merge();
                    }
                    String target = name(random, 3);
                    cursor.seek(bytes(target));
                    assertThat(rest(cursor))
                            .isEqualTo(List.copyOf(expected.tailMap(target, true).entrySet()));
                    cursor.rewind();
                    assertThat(rest(cursor)).isEqualTo(List.copyOf(expected.entrySet()));
                    compared += expected.size();
                }
            }
            assertThat(db.stats().coldValues() > 0).isEqualTo(onDisk);
        }
        assertThat(compared).isGreaterThan(2000);
    }

    @Test
    void aPatternAnUpperBoundAndKeysOnlyNarrowWhatIsShown() {
        try (Olivine db = Olivine.builder().start()) {
            db.execute("MSET", "u:1:name", "a", "u:1:mail", "b", "u:2:name", "c", "u:3:name", "d");
            try (Cursor cursor =
                    db.query().matching("u:*:name").until("u:3:name").keysOnly().open()) {
                Item first = cursor.next();
                assertThat(first.keyText()).isEqualTo("u:1:name");
                assertThatIllegalStateException().isThrownBy(first::value);
                assertThat(cursor.stream().map(Item::keyText).toList()).containsExactly("u:2:name");
                assertThat(cursor.next()).isNull();
            }
        }
    }

    @Test
    void aKeyIsShownIfItWasAliveAtTheOpening() {
        AtomicLong now = new AtomicLong(1000);
        try (Olivine db = Olivine.builder().clock(() -> Instant.ofEpochMilli(now.get())).start()) {
            db.put("brief", "v", Duration.ofSeconds(1));
            db.put("longer", "v", Duration.ofSeconds(2));
            now.addAndGet(1000);
            try (Cursor cursor = db.query().open()) {
                now.addAndGet(5000);
                db.deleteExpiredKeys(Duration.ofSeconds(10));
                db.execute("FLUSHALL");
                assertThat(cursor.stream().map(Item::expiresAt))
                        .containsExactly(Instant.ofEpochMilli(3000));
            }
        }
    }

    @Test
    void aCursorNeverShowsHalfOfATransfer() {
        try (Olivine db = Olivine.builder().start()) {
            db.execute("MSET", "a", 100, "b", 0, "c", 0);
            CompletableFuture<Void> writer =
                    CompletableFuture.runAsync(
                            () -> {
                                for (int i = 0; i < 20_000; i++) {
                                    db.execute("MSET", "a", 100 - i, "b", 2 * i, "c", -i);
                                }
                            });
            do {
                try (Stream<Item> items = db.query().open().stream()) {
                    assertThat(items.mapToInt(item -> Integer.parseInt(item.valueText())).sum())
                            .isEqualTo(100);
                }
            } while (!writer.isDone());
            writer.join();
        }
    }

    @Test
    void anUnreadableValueStopsACursorOrIsReportedAndSkipped() throws IOException {
        try (Olivine db = onDisk()) {
            List.of("a", "b", "c").forEach(key -> db.put(key, key.repeat(1000)));
        }
        try (Olivine db = onDisk()) {
            damage("b".repeat(1000));
            try (Cursor cursor = db.query().open()) {
                assertThat(cursor.next().keyText()).isEqualTo("a");
                for (int attempt = 0; attempt < 2; attempt++) {
                    assertThatExceptionOfType(OlivineException.class)
                            .isThrownBy(cursor::next)
                            .withMessageContainingAll("\"b\"", "fails its checksum");
                }
                cursor.seek("c");
                assertThat(cursor.next().valueText()).isEqualTo("c".repeat(1000));
            }
            List<String> reported = new ArrayList<>();
            try (Cursor cursor =
                            db.query().continueOnError((key, _) -> reported.add(text(key))).open();
                    Cursor keys = db.query().keysOnly().open()) {
                assertThat(cursor.stream().map(Item::keyText)).containsExactly("a", "c");
                assertThat(reported).containsExactly("b");
                assertThat(keys.stream()).hasSize(3);
            }
        }
    }

    @Test
    void aCursorThatIsDroppedUnclosedLetsGoOfTheFilesThatAMergeReplaced() throws IOException {
        try (Olivine db = onDisk()) {
            db.put("k", "v".repeat(1000));
            Queue<Cursor> held = new ArrayDeque<>(List.of(db.query().open()));
            db.merge();
            assertThat(deletedFilesHeldOpen()).isEqualTo(2);
            assertThat(held.remove().next().keyText()).isEqualTo("k");
            for (int tries = 0; deletedFilesHeldOpen() > 0 && tries < 600; tries++) {
                System.gc();
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
            assertThat(deletedFilesHeldOpen()).isZero();
        }
    }

    @Test
    void anInterruptedReaderHarmsNobody() {
        try (Olivine db = onDisk()) {
            db.put("k", "v".repeat(1000));
        }
        try (Olivine db = onDisk()) {
            Thread.currentThread().interrupt();
            try (Cursor cursor = db.query().open()) {
                assertThat(cursor.next().value()).hasSize(1000);
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }
            assertThat(db.get("k")).hasSize(1000);
        }
    }

    @Test
    void aCursorOfAClosedStoreRefusesToMoveAndStillCloses() {
        Olivine db = onDisk();
        db.put("k", "v");
        try (Cursor cursor = db.query().open()) {
            db.close();
            assertThatIllegalStateException().isThrownBy(cursor::next);
        }
    }

    private Olivine onDisk() {
        return Olivine.builder()
                .directory(directory)
                .set("values-on-disk", "yes")
                .set("maxmemory", "128kb")
                .start();
    }

    private void damage(String value) throws IOException {
        Path log = directory.resolve("appendonlydir/appendonly.aof.1.incr.aof");
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
            file.seek(Files.readString(log, ISO_8859_1).indexOf(value));
            file.write('?');
        }
    }

    private long deletedFilesHeldOpen() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(this::isDeletedFileOfTheStore).count();
        }
    }

    private boolean isDeletedFileOfTheStore(Path descriptor) {
        try {
            String target = Files.readSymbolicLink(descriptor).toString();
            return target.contains(directory.getFileName().toString())
                    && target.endsWith("(deleted)");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static void change(Olivine db, Map<String, String> model, Random random) {
        for (int i = 0; i < 30; i++) {
            String key = name(random, 3);
            String value = Integer.toString(random.nextInt(10)).repeat(1000);
            switch (random.nextInt(5)) {
                case 0 -> assertThat(db.delete(bytes(key))).isEqualTo(model.remove(key) != null);
                case 1 -> {
                    db.execute("SETRANGE", bytes(key), 0, "x");
                    model.merge(key, "x", (old, _) -> "x" + old.substring(1));
                }
                default -> {
                    db.put(bytes(key), bytes(value));
                    model.put(key, value);
                }
            }
        }
    }

    private static List<Map.Entry<String, String>> rest(Cursor cursor) {
        List<Map.Entry<String, String>> items = new ArrayList<>();
        for (Item item : cursor) {
            items.add(Map.entry(text(item.key()), text(item.value())));
        }
        return items;
    }

    private static String name(Random random, int maxLength) {
        return random.ints(random.nextInt(maxLength + 1), 0, ALPHABET.length())
                .map(ALPHABET::charAt)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
