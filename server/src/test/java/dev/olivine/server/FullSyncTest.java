package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A full sync ends with all of the primary's data or all of the old, in memory and on disk. */
class FullSyncTest {
    private static final String OLD = "o".repeat(300);
    private static final String NEW = "n".repeat(300);
    private static final List<String> OLD_DATA = List.of("SET k " + OLD, "SET old 1");
    private static final List<String> NEW_DATA = List.of("SET k " + NEW, "SET new 1");
    private static final String OLD_STATE = "[" + OLD + ", 1, (nil)]";
    private static final String NEW_STATE = "[" + NEW + ", (nil), 1]";
    static final String LOOK = "MGET k old new";

    enum Keeping {
        LOG("--appendonly", "yes"),
        DUMP("--appendonly", "no"),
        VALUES_ON_DISK("--values-on-disk", "yes");

        final String flag;
        final String value;

        Keeping(String flag, String value) {
            this.flag = flag;
            this.value = value;
        }

        TestServer start(MemoryDisk disk) throws IOException {
            return new TestServer(disk, flag, value);
        }

        String stateAfter(MemoryDisk crash) throws IOException {
            try (TestServer restarted = start(crash)) {
                assertThat(crash.contents().keySet())
                        .map(Path::toString)
                        .noneMatch(name -> name.contains("sync.rdb"));
                return restarted.client.call(LOOK);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void snapshotThatIsCutOffOrDamagedChangesNothing(Keeping keeping) throws IOException {
        String snapshot = FakePrimary.snapshotAfter(NEW_DATA);
        MemoryDisk disk = new MemoryDisk(1);
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = keeping.start(disk)) {
            fill(replica.client, primary);
            primary.accept();
            primary.beginFullSync();
            primary.write("$" + snapshot.length() + "\r\n" + snapshot.substring(0, 100));
            primary.hangUp();
            for (int i = 0; i < (keeping == Keeping.LOG ? 3 : 1); i++) {
                assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
                primary.sendSnapshot(snapshot.replace("new", "mew"));
            }

            replica.client.await(
                    "INFO replication",
                    keeping == Keeping.LOG ? "master_link_halted:1" : "checksum");
            assertThat(replica.client.call(LOOK)).isEqualTo(OLD_STATE);
            assertThat(keeping.stateAfter(disk.afterKill())).isEqualTo(OLD_STATE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void snapshotTooLargeForTheHeapHaltsItWithTheOldData(Keeping keeping) throws IOException {
        String snapshot =
                FakePrimary.snapshotAfter(
                        IntStream.range(0, 2000)
                                .mapToObj(i -> "SET " + "k".repeat(500) + i + " 1")
                                .toList());
        MemoryDisk disk = new MemoryDisk(1);
        try (FakePrimary primary = new FakePrimary();
                Server replica =
                        TestServer.openWithHeap(disk, 4 << 20, keeping.flag, keeping.value);
                InlineClient client = new InlineClient(replica.port())) {
            fill(client, primary);
            client.call("CONFIG SET replica-read-only no");
            client.call("SET old 2"); // Which no dump has.
            primary.accept();
            primary.sendSnapshot(snapshot);

            client.await("ROLE", "halted");
            assertThat(client.call("INFO replication")).contains("more memory");
            assertThat(client.pipeline(List.of("DBSIZE", "GET k", "GET old")))
                    .containsExactly(":2", OLD, "2");
            assertThat(keeping.stateAfter(disk.afterKill())).startsWith("[" + OLD);
        }
    }

    @ParameterizedTest
    @EnumSource
    void crashAtAnyStepLeavesOneDataSetWhole(Keeping keeping) throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        List<MemoryDisk> crashes = new CopyOnWriteArrayList<>();
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = keeping.start(disk)) {
            fill(replica.client, primary);
            disk.fault = (_, _) -> crashes.addAll(disk.afterCrashes());
            primary.lead(replica.client, FakePrimary.snapshotAfter(NEW_DATA));
            disk.fault = (_, _) -> {};

            assertThat(replica.client.call(LOOK)).isEqualTo(NEW_STATE);
            assertThat(disk.openToRead()).noneMatch(name -> name.startsWith("temp"));
            assertThat(keeping.stateAfter(disk.afterPowerCut())).isEqualTo(NEW_STATE);
        }
        assertThat(crashes).hasSizeGreaterThan(10);
        for (MemoryDisk crash : crashes) {
            assertThat(keeping.stateAfter(crash)).isIn(OLD_STATE, NEW_STATE);
        }
    }

    @Test
    void diskFailureAtAnyStepLeavesMemoryAndDiskAgreeing() throws IOException {
        Keeping keeping = Keeping.VALUES_ON_DISK;
        String snapshot = FakePrimary.snapshotAfter(NEW_DATA);
        boolean failed = true;
        for (int failing = 1; failed; failing++) {
            MemoryDisk disk = new MemoryDisk(failing);
            AtomicInteger stepsLeft = new AtomicInteger(failing);
            try (FakePrimary primary = new FakePrimary();
                    TestServer replica = keeping.start(disk)) {
                fill(replica.client, primary);
                primary.accept();
                disk.fault =
                        (step, _) -> {
                            if (stepsLeft.decrementAndGet() == 0) {
                                throw new IOException("it cannot " + step);
                            }
                        };
                primary.sendSnapshot(snapshot);
                primary.hangUp();
                replica.client.await("INFO replication", "master_link_error:it ");
                failed = stepsLeft.getAndSet(-1) <= 0;

                boolean synced =
                        replica.client.call("INFO replication").contains("replica_full_syncs:1");
                assertThat(replica.client.call(LOOK))
                        .as("step %d", failing)
                        .isEqualTo(synced ? NEW_STATE : OLD_STATE);
                assertThat(keeping.stateAfter(disk.afterKill()))
                        .as("step %d", failing)
                        .isEqualTo(synced ? NEW_STATE : OLD_STATE);
            }
        }
    }

    @Test
    void clientsAreToldToWaitUntilTheNewDataIsOnDisk() throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = new TestServer(disk)) {
            fill(replica.client, primary);
            Stall stall = new Stall(disk, Duration.ofMinutes(1));
            stall.at("sync", ".base.rdb");
            primary.accept();
            primary.sendSnapshot(FakePrimary.snapshotAfter(NEW_DATA));
            stall.reached.join();

            assertThat(replica.client.call(LOOK)).startsWith("-LOADING");
            assertThat(replica.client.call("INFO"))
                    .contains("\nloading:1", "master_sync_in_progress:1");
            stall.succeeds.complete(true);
            replica.client.await(LOOK, NEW_STATE);
        }
    }

    private static void fill(InlineClient client, FakePrimary primary) throws IOException {
        client.pipeline(OLD_DATA);
        client.pipeline(List.of("SAVE", "WAITAOF 1 0 0", primary.replicaOf()));
    }
}
