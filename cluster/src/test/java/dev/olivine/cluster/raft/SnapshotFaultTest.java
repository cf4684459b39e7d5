package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.disk.SystemDisk;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Stops a follower before each file operation of its compactions and of a snapshot's installation,
 * by a kill and by seeded power cuts. A new one is then started on each directory that is left.
 */
class SnapshotFaultTest {
    private static final int POWER_CUTS_PER_STEP = 3;

    /** The leader's log, whose second term begins at entry 25. */
    private static final List<LogEntryProto> LOG = log(70, 25);

    /** The log of a leader that went on in the first term, and committed none of that. */
    private static final List<LogEntryProto> DIVERGED = log(60, 60);

    private record Crash(String step, long acknowledged) {}

    @TempDir private Path root;
    private final Map<Map<Path, ByteBuffer>, Crash> crashes =
            Collections.synchronizedMap(new LinkedHashMap<>());
    private final Random random = new Random(1);
    private PowerCutDisk disk;
    private volatile boolean crashing;
    private volatile long acknowledged = -1;

    @Test
    void aFollowerThatCrashesWhileItCompactsLosesNothing() throws Exception {
        try (ScriptedFollower follower = start()) {
            append(follower, 0, 10);
            crashing = true;
            follower.compact();
            append(follower, 10, 15);
            follower.replica.closeSegment();
            append(follower, 15, 30);
            follower.replica.closeSegment();
            follower.compact();
            follower.replica.machine().deleteHistory();
            append(follower, 30, 32);
            assertEachCrashRecovers(true);
        }
    }

    @Test
    void aFollowerThatCrashesWhileItInstallsASnapshotCatchesUp() throws Exception {
        try (ScriptedFollower follower = start()) {
            append(follower, 0, 10);
            follower.compact();
            follower.replica.closeSegment();
            append(follower, 10, 15);
            follower.replica.closeSegment();
            append(follower, 15, 20);
            install(follower);
            assertEachCrashRecovers(true);
        }
    }

    @Test
    void soDoesOneWhoseLogGoesPastTheSnapshotInAnotherHistory() throws Exception {
        try (ScriptedFollower follower = start()) {
            append(follower, 0, 25);
            follower.append(DIVERGED, 25, 24);
            install(follower);
            assertEachCrashRecovers(false);
        }
    }

    private ScriptedFollower start() throws IOException {
        Path live = Files.createDirectory(root.resolve("live"));
        disk = new PowerCutDisk(live, Files.createDirectory(root.resolve("pins")), this::crashAt);
        ScriptedFollower follower = new ScriptedFollower(disk.disk(), live);
        disk.settle();
        return follower;
    }

    private void append(ScriptedFollower follower, int from, int to) throws IOException {
        follower.append(LOG.subList(0, to), from, to - 1L);
        acknowledged = to - 1L;
        follower.awaitApplied(LOG.subList(0, to));
    }

    private void install(ScriptedFollower follower) throws IOException {
        crashing = true;
        follower.install(LOG.subList(0, 40));
        acknowledged = 39;
        crashAt("the answer");
        append(follower, 40, 45);
    }

    private void crashAt(String step) {
        try {
            for (int cut = 0; crashing && cut <= POWER_CUTS_PER_STEP; cut++) {
                var crash = new Crash(step, acknowledged);
                crashes.put(disk.crash(cut == 0 ? null : random), crash);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void assertEachCrashRecovers(boolean votesAtOnce) throws Exception {
        crashAt("the end");
        crashing = false;
        assertThat(crashes).hasSizeGreaterThan(15);
        // Ratis takes up to a second to close.
        try (ExecutorService closing = Executors.newFixedThreadPool(16)) {
            for (var crash : crashes.entrySet()) {
                try {
                    var follower = new ScriptedFollower(new SystemDisk(), lay(crash.getKey()));
                    try {
                        assertRecovers(follower, crash.getValue(), votesAtOnce);
                    } finally {
                        var _ = closing.submit(() -> close(follower));
                    }
                } catch (IOException | RuntimeException | AssertionError e) {
                    throw new AssertionError(crash.getValue() + " " + crash.getKey().keySet(), e);
                }
            }
        }
    }

    private static void assertRecovers(ScriptedFollower follower, Crash crash, boolean votesAtOnce)
            throws IOException {
        long last = follower.replica.lastEntry().getIndex();
        assertThat(last).isGreaterThanOrEqualTo(crash.acknowledged());
        assertThat(votesAtOnce && follower.replica.guard().lacksEntries()).isFalse();
        for (long next = last + 1; next < LOG.size(); ) {
            next = follower.append(LOG, (int) next, LOG.size() - 1L).getNextIndex();
        }
        follower.awaitApplied(LOG);
        assertThat(follower.replica.guard().lacksEntries()).isFalse();
    }

    private static Void close(ScriptedFollower follower) throws IOException {
        follower.close();
        return null;
    }

    /** Writes the files of a crash to a new directory, which does not pass for a copy. */
    private Path lay(Map<Path, ByteBuffer> files) throws IOException {
        Path directory = Files.createTempDirectory(root, "crash");
        for (var file : files.entrySet()) {
            Path path = directory.resolve(file.getKey());
            Files.createDirectories(path.getParent());
            if (path.endsWith("origin")) {
                Files.createLink(path, root.resolve("live").resolve(file.getKey()));
            } else {
                Files.write(path, file.getValue().array());
            }
        }
        return directory;
    }

    private static List<LogEntryProto> log(int size, int firstOfSecondTerm) {
        List<LogEntryProto> log = new ArrayList<>();
        for (int index = 0; index < size; index++) {
            int term = index < firstOfSecondTerm ? 1 : 2;
            var data =
                    StateMachineLogEntryProto.newBuilder()
                            .setClientId(ByteString.copyFrom(new byte[16]))
                            .setCallId(100L * term + index)
                            .setLogData(
                                    ByteString.copyFromUtf8((term + ":" + index + " ").repeat(20)));
            log.add(
                    LogEntryProto.newBuilder()
                            .setTerm(term)
                            .setIndex(index)
                            .setStateMachineLogEntry(data)
                            .build());
        }
        return log;
    }
}
