package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.server.FullSyncTest.Keeping;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An empty replica loads a snapshot as it arrives, and any replica keeps Olivine's snapshot as its
 * own file. Neither weakens what {@link FullSyncTest} states.
 */
class FullSyncShortcutsTest {
    private static final long TAKEN_MILLIS = 1_000_000;
    private static final String LOOK = FullSyncTest.LOOK;
    private static final String NEW_STATE = "[(nil), (nil), 1]";
    private static final String EMPTY_STATE = "[(nil), (nil), (nil)]";

    private static String announcement;
    private static String snapshot;
    private static String resumption;

    @BeforeAll
    static void takeASnapshotThatKnowsItsPosition() throws IOException {
        try (TestServer source = new TestServer(new MemoryDisk(1), new AtomicLong(TAKEN_MILLIS));
                Socket link = new Socket(InetAddress.getLoopbackAddress(), source.server.port())) {
            source.client.call("SET new 1");
            link.getOutputStream().write("PSYNC ? -1\r\n".getBytes(ISO_8859_1));
            InputStream in = link.getInputStream();
            String[] agreed = readLine(in).split(" ", -1);
            int length = Integer.parseInt(readLine(in).substring(1));
            announcement = String.join(" ", agreed) + "\r\n$" + length + "\r\n";
            snapshot = new String(in.readNBytes(length), ISO_8859_1);
            resumption = "PSYNC " + agreed[1] + " " + (Long.parseLong(agreed[2]) + 1);
        }
    }

    @ParameterizedTest
    @CsvSource({"LOG, true", "LOG, false", "DUMP, true", "DUMP, false"})
    void crashAtAnyStepLeavesOneDataSetAndItsOwnPosition(Keeping keeping, boolean hasData)
            throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        List<MemoryDisk> crashes = new CopyOnWriteArrayList<>();
        List<String> steps = new CopyOnWriteArrayList<>();
        String oldState;
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = keeping.start(disk)) {
            oldState = connect(replica.client, primary, hasData);
            disk.fault =
                    (step, file) -> {
                        steps.add(step + " " + file.getFileName());
                        crashes.addAll(disk.afterCrashes());
                    };
            primary.write(announcement + snapshot);
            replica.client.await("ROLE", "connected");
            disk.fault = (_, _) -> {};

            assertThat(keeping.stateAfter(disk.afterPowerCut())).isEqualTo(NEW_STATE);
            assertThat(steps)
                    .contains("rename temp-sync.rdb")
                    .noneMatch(step -> step.matches("write .*(base|dump)\\.rdb"));
        }
        for (MemoryDisk crash : crashes) {
            try (FakePrimary primary = new FakePrimary();
                    TestServer restarted = startFollowing(crash, keeping, primary)) {
                assertThat(List.of(restarted.client.call(LOOK), primary.accept()))
                        .isIn(List.of(oldState, "PSYNC ? -1"), List.of(NEW_STATE, resumption));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void diskFailureAtAnyStepLeavesMemoryAndLogAgreeing(boolean hasData) throws IOException {
        boolean failed = true;
        for (int failing = 1; failed; failing++) {
            MemoryDisk disk = new MemoryDisk(failing);
            AtomicInteger stepsLeft = new AtomicInteger(failing);
            try (FakePrimary primary = new FakePrimary();
                    TestServer replica = Keeping.LOG.start(disk)) {
                String oldState = connect(replica.client, primary, hasData);
                disk.fault =
                        (step, _) -> {
                            if (stepsLeft.decrementAndGet() == 0) {
                                throw new IOException("it cannot " + step);
                            }
                        };
                primary.write(announcement + snapshot);
                primary.hangUp();
                replica.client.await("INFO replication", "master_link_error:it ");
                failed = stepsLeft.getAndSet(-1) <= 0;

                boolean synced =
                        replica.client.call("INFO replication").contains("replica_full_syncs:1");
                assertThat(
                                List.of(
                                        replica.client.call(LOOK),
                                        Keeping.LOG.stateAfter(disk.afterKill())))
                        .as("step %d", failing)
                        .containsOnly(synced ? NEW_STATE : oldState);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOG", "DUMP"})
    void snapshotThatNamesAnotherPositionIsNotKept(Keeping keeping) throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = keeping.start(disk)) {
            primary.lead(replica.client, snapshot);
            try (FakePrimary next = new FakePrimary();
                    TestServer _ = startFollowing(disk.afterKill(), keeping, next)) {
                assertThat(next.accept())
                        .isEqualTo(
                                "PSYNC "
                                        + FakePrimary.HISTORY
                                        + " "
                                        + (FakePrimary.START_OFFSET + 1));
            }
        }
    }

    @Test
    void snapshotFromThisServersFutureIsNotKept() throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        List<Path> renamed = new CopyOnWriteArrayList<>();
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = new TestServer(disk, new AtomicLong(TAKEN_MILLIS - 1))) {
            connect(replica.client, primary, false);
            disk.fault =
                    (step, file) -> {
                        if (step.equals("rename")) {
                            renamed.add(file.getFileName());
                        }
                    };
            primary.write(announcement + snapshot);
            replica.client.await("ROLE", "connected");

            assertThat(renamed).isNotEmpty().doesNotContain(Path.of("temp-sync.rdb"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOG", "DUMP"})
    void emptyReplicaKeepsNothingOfADamagedSnapshot(Keeping keeping) throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = keeping.start(disk)) {
            connect(replica.client, primary, false);
            primary.write(announcement + snapshot.replace("new", "old"));
            replica.client.await("INFO replication", "checksum");

            assertThat(replica.client.call("DBSIZE")).isEqualTo(":0");
            assertThat(keeping.stateAfter(disk.afterKill())).isEqualTo(EMPTY_STATE);
        }
    }

    @Test
    void replicaWithOnlyALibraryServesItUntilTheSnapshotIsWhole() throws IOException {
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = new TestServer(new MemoryDisk(1))) {
            replica.client.call(
                    "FUNCTION LOAD \"#!lua name=kept\\n"
                            + "redis.register_function('f', function() end)\"");
            connect(replica.client, primary, false);
            primary.write(announcement + snapshot.substring(0, 100));
            replica.client.await("INFO replication", "master_sync_read_bytes:100");

            assertThat(replica.client.call("FUNCTION LIST")).contains("kept");
        }
    }

    @Test
    void stalledLoadCanBePromotedWithNoneOfTheSnapshot() throws IOException {
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = new TestServer(new MemoryDisk(1), "--repl-timeout", "3600")) {
            stallLoad(replica.client, primary);

            assertThat(
                            replica.client.pipeline(
                                    List.of(
                                            "MULTI",
                                            "REPLICAOF NO ONE",
                                            "EXEC",
                                            "DBSIZE",
                                            "SET k 1")))
                    .endsWith(":0", "+OK");
        }
    }

    @Test
    void stalledLoadDoesNotHoldUpAShutdown() throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = new TestServer(disk, "--repl-timeout", "3600")) {
            stallLoad(replica.client, primary);
            replica.client.send(List.of("SHUTDOWN SAVE"));

            InlineClient.awaitThat(
                    "the dump is saved",
                    () -> disk.exists(TestServer.DIRECTORY.resolve("dump.rdb")));
        }
        assertThat(Keeping.LOG.stateAfter(disk.afterKill())).isEqualTo(EMPTY_STATE);
    }

    private static void stallLoad(InlineClient replica, FakePrimary primary) throws IOException {
        connect(replica, primary, false);
        primary.write(announcement + snapshot.substring(0, snapshot.length() - 1));
        replica.await(LOOK, "-LOADING");
    }

    /** Returns the old state, once the replica has asked for a full sync. */
    private static String connect(InlineClient replica, FakePrimary primary, boolean hasData)
            throws IOException {
        if (hasData) {
            replica.pipeline(List.of("SET old 1", "SAVE", "WAITAOF 1 0 0"));
        }
        replica.call(primary.replicaOf());
        primary.accept();
        return replica.call(LOOK);
    }

    private static TestServer startFollowing(MemoryDisk disk, Keeping keeping, FakePrimary primary)
            throws IOException {
        return new TestServer(
                disk, keeping.flag, keeping.value, "--replicaof", "127.0.0.1", "" + primary.port());
    }

    private static String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read();
                next >= 0 && (next != '\n' || line.isEmpty());
                next = in.read()) {
            line.append(next == '\r' || next == '\n' ? "" : (char) next);
        }
        return line.toString();
    }
}
