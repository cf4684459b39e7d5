package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Runs one story (start, write, rewrite, save, switch the log off and on, restart) again and again,
 * with the disk failing at its first step, then at its second, and so on to its last. With values
 * on disk the log cannot be switched off, and the story goes on without that.
 */
@Tag("slow")
class DiskFaultTest {
    private static final String[] ON_DISK = {"--values-on-disk", "yes", "--maxmemory", "36kb"};

    /**
     * The stories listen on thousands of ports. Another program that chose one of them as free, and
     * waits for its own server there, must not be able to flush a story's data.
     */
    private static final String PASSWORD = "disk-faults";

    enum Trouble {
        KILL,
        POWER_CUT,

        /** The step fails, and the server goes on. */
        ONE_ERROR,

        /** So do the next few. */
        SEVERAL_ERRORS
    }

    @ParameterizedTest
    @CsvSource({
        "KILL, no, false", "KILL, everysec, false", "POWER_CUT, always, false",
                "POWER_CUT, everysec, false",
        "ONE_ERROR, always, false", "ONE_ERROR, everysec, false", "SEVERAL_ERRORS, always, false",
                "SEVERAL_ERRORS, no, false",
        "KILL, everysec, true", "POWER_CUT, always, true", "ONE_ERROR, always, true",
                "SEVERAL_ERRORS, no, true"
    })
    void whatWasPromisedSurvivesTroubleAtEveryStep(Trouble trouble, String fsync, boolean onDisk)
            throws Exception {
        Story untroubled = new Story(trouble, fsync, onDisk, Integer.MAX_VALUE);
        untroubled.call();
        assertThat(untroubled.promised).hasSizeGreaterThan(15);
        List<Story> stories = new ArrayList<>();
        for (int step = 1; step <= untroubled.steps.get(); step++) {
            stories.add(new Story(trouble, fsync, onDisk, step));
        }
        assertThat(stories).hasSizeGreaterThan(100);
        try (ExecutorService threads = Executors.newFixedThreadPool(24)) {
            for (Future<Boolean> story : threads.invokeAll(stories)) {
                story.get();
            }
        }
    }

    private static final class Story implements Callable<Boolean> {
        private final Trouble trouble;
        private final String fsync;
        private final String[] flags;

        /** With values on disk, it makes any two of them too much for memory. */
        private final String padding;

        private final int failAt;
        private final MemoryDisk disk;
        private final AtomicInteger steps = new AtomicInteger();
        private final List<String> acknowledged = new ArrayList<>();
        private List<String> promised = List.of();
        private volatile MemoryDisk afterCrash;
        private volatile String failedStep = "none";
        private int units;

        Story(Trouble trouble, String fsync, boolean onDisk, int failAt) {
            this.flags =
                    Stream.concat(
                                    Stream.of("--appendfsync", fsync, "--requirepass", PASSWORD),
                                    Stream.of(onDisk ? ON_DISK : new String[0]))
                            .toArray(String[]::new);
            this.padding = onDisk ? "_".repeat(12_000) : "";
            this.trouble = trouble;
            this.fsync = fsync;
            this.failAt = failAt;
            this.disk = new MemoryDisk(failAt);
            disk.fault = (step, file) -> step(step + " " + file.getFileName());
        }

        private synchronized void step(String name) throws IOException {
            int past = steps.incrementAndGet() - failAt;
            boolean crashes = trouble == Trouble.KILL || trouble == Trouble.POWER_CUT;
            if (past == 0) {
                failedStep = name;
                afterCrash =
                        !crashes
                                ? null
                                : trouble == Trouble.KILL ? disk.afterKill() : disk.afterPowerCut();
            }
            if (past == 0
                    || (past > 0 && (crashes || (trouble == Trouble.SEVERAL_ERRORS && past < 4)))) {
                throw new IOException("planted fault");
            }
        }

        @Override
        public Boolean call() {
            try {
                for (int run = 0; run < 2 && afterCrash == null; run++) {
                    live();
                }
                disk.fault = (_, _) -> {};
                try (TestServer restarted =
                        new TestServer(
                                afterCrash != null ? afterCrash : disk.afterPowerCut(), flags)) {
                    assertThat(journal(logIn(restarted))).containsAll(promised);
                }
                return true;
            } catch (IOException | AssertionError e) {
                throw new AssertionError("after failing step " + failAt + ", " + failedStep, e);
            }
        }

        private void live() {
            try (TestServer server = new TestServer(disk, flags)) {
                InlineClient client = logIn(server);
                write(client, true);
                client.call("BGREWRITEAOF");
                write(client, true);
                client.awaitRewrite();
                client.call("SAVE");
                write(client, true);
                if (client.call("CONFIG SET appendonly no").equals("+OK")) {
                    promised = List.copyOf(acknowledged);
                    write(client, false);
                }
                boolean logging = client.call("CONFIG SET appendonly yes").equals("+OK");
                write(client, logging);
            } catch (IOException e) {
                assertThat(e).hasStackTraceContaining("planted fault");
                // A start or a shutdown failed, and said so. What was not promised may be gone.
                acknowledged.retainAll(promised);
                return;
            }
            promised = afterCrash == null ? List.copyOf(acknowledged) : promised;
        }

        private void write(InlineClient client, boolean logging) throws IOException {
            for (int i = 0; i < 3 && afterCrash == null; i++) {
                String id = "u" + ++units;
                List<Object> replies =
                        client.pipeline(
                                List.of(
                                        "MULTI",
                                        "INCR count",
                                        "APPEND journal " + id + ",",
                                        "MSET a " + id + padding + " b " + id + padding,
                                        "EXEC"));
                if (replies.getLast() instanceof List<?> results) {
                    assertThat(results.toString()).matches("\\[:\\d+, :\\d+, \\+OK]");
                    acknowledged.add(id);
                    // Only "always" promises anything against a disk that fails or loses power.
                    if (logging
                            && isAlive()
                            && (trouble == Trouble.KILL || fsync.equals("always"))) {
                        promised = List.copyOf(acknowledged);
                    }
                } else {
                    assertThat(replies.toString()).contains("MISCONF");
                    awaitHealing(client, id);
                }
                if (afterCrash == null) {
                    requireAcknowledged(client, replies);
                }
            }
        }

        private static InlineClient logIn(TestServer server) throws IOException {
            assertThat(server.client.call("AUTH " + PASSWORD)).isEqualTo("+OK");
            return server.client;
        }

        /** A failure here cannot be repeated at will, so it shows all that the server has done. */
        private void requireAcknowledged(InlineClient client, List<Object> replies)
                throws IOException {
            List<String> journal = journal(client);
            if (!journal.containsAll(acknowledged)) {
                throw new AssertionError(
                        "after %s the server has %s of %s%n%s%n%s"
                                .formatted(
                                        replies,
                                        journal,
                                        acknowledged,
                                        client.call("INFO everything"),
                                        disk.contents().keySet()));
            }
        }

        /** The server outlives its crash here, and goes on to acknowledge what its queue takes. */
        private synchronized boolean isAlive() {
            return afterCrash == null;
        }

        private void awaitHealing(InlineClient client, String id) throws IOException {
            if (afterCrash == null) {
                assertThat(journal(client)).doesNotContain(id);
                client.await("INFO persistence", "aof_last_write_status:ok");
            }
        }

        /** The units that the server holds, each of which must be whole, and there once. */
        private List<String> journal(InlineClient client) throws IOException {
            List<?> values =
                    (List<?>) client.pipeline(List.of("MGET journal count a b")).getFirst();
            if (values.getFirst().equals("(nil)")) {
                assertThat(values).allMatch("(nil)"::equals);
                return List.of();
            }
            List<String> journal = List.of(values.getFirst().toString().split(","));
            assertThat(journal).doesNotHaveDuplicates();
            assertThat(values.subList(1, 4))
                    .isEqualTo(
                            List.of(
                                    "" + journal.size(),
                                    journal.getLast() + padding,
                                    journal.getLast() + padding));
            return journal;
        }
    }
}
