package dev.olivine.server;

import static dev.olivine.server.DirectoryBuilder.DUMP;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which data a start loads, when a directory holds more than one log or dump. */
class StartRuleTest {
    private static final String REFUSED = "refused";
    private static final String NOTHING = "(nil)";
    private static final Pattern CHOICE = Pattern.compile("To start on (\\S+), first run:\n  (.*)");

    enum LogKind {
        OURS,
        PEERS,
        PEERS_SINGLE_FILE
    }

    enum DumpKind {
        OURS,
        PEERS
    }

    /**
     * Each row holds for every kind of log and dump. Its columns are the log's value, the dump's,
     * and what a start serves. A blank is a file with no keys.
     */
    private static final String[][] RULE = {
        {null, null, NOTHING},
        {"in-log", null, "in-log"},
        {null, "in-dump", "in-dump"},
        {"in-both", "in-both", "in-both"},
        {"in-log", "in-dump", REFUSED},
    };

    static List<Arguments> everyCombination() {
        List<Arguments> rows = new ArrayList<>();
        for (LogKind log : LogKind.values()) {
            for (DumpKind dump : DumpKind.values()) {
                for (String[] row : RULE) {
                    for (String appendonly : List.of("yes", "no")) {
                        // This is how the peers themselves choose a dump over their log.
                        boolean chosen =
                                row[2].equals(REFUSED)
                                        && log != LogKind.OURS
                                        && appendonly.equals("no");
                        rows.add(
                                Arguments.of(
                                        log,
                                        row[0],
                                        dump,
                                        row[1],
                                        appendonly,
                                        chosen ? row[1] : row[2]));
                    }
                }
            }
        }
        return rows;
    }

    @ParameterizedTest(name = "{0} log with {1}, {2} dump with {3}, appendonly {4}: {5}")
    @MethodSource("everyCombination")
    void aStartServesTheOnlyDataOrAsks(
            LogKind log,
            String logged,
            DumpKind dump,
            String dumped,
            String appendonly,
            String expected)
            throws Exception {
        DirectoryBuilder directory = new DirectoryBuilder();
        var _ =
                switch (log) {
                    case OURS -> directory.ourLog(logged);
                    case PEERS -> directory.peersLog(logged);
                    case PEERS_SINGLE_FILE -> directory.peersLogFile(logged);
                };
        MemoryDisk disk =
                (dump == DumpKind.OURS ? directory.ourDump(dumped) : directory.peersDump(dumped))
                        .disk;
        Map<Path, String> before = disk.contents();
        String[] flags = {"--appendonly", appendonly};

        if (expected.equals(REFUSED)) {
            String refusal = refusal(disk, flags);
            assertThat(refusal).contains("dump.rdb: 1 key in a dump that", "log, last");
            assertThatThrownBy(() -> check(disk, flags)).hasMessage(refusal);
            assertThat(servedAfterEachChoice(disk, refusal)).containsExactly(logged, dumped);
            return;
        }
        assertThat(check(disk, flags)).isTrue();
        assertThat(disk.contents()).isEqualTo(before);
        assertThat(serve(disk, List.of("GET k", "SET k later", "SAVE"), flags)).isEqualTo(expected);
        assertThat(serve(disk, List.of("GET k"))).isEqualTo("later");
        if (logged != null && !logged.equals(expected)) {
            assertThat(disk.contents().values())
                    .as("the log that was not loaded")
                    .anyMatch(text -> text.contains(logged));
        } else if (dumped == null && logged != null) {
            assertThat(disk.contents())
                    .containsEntry(Path.of(DUMP + ".superseded"), before.get(DUMP));
        }
    }

    @ParameterizedTest
    @CsvSource({"yes, false", "no, false", "yes, true", "no, true"})
    void theDumpThatALogWroteOrCameFromIsNoRival(String appendonly, boolean imported)
            throws Exception {
        DirectoryBuilder directory =
                imported
                        ? new DirectoryBuilder().peersDump("old")
                        : new DirectoryBuilder().run("SET k old", "SAVE");

        assertThat(
                        serve(
                                directory.run("SET k new").disk.afterKill(),
                                List.of("GET k"),
                                "--appendonly",
                                appendonly))
                .isEqualTo("new");
        assertThat(
                        serve(
                                directory.run("FLUSHALL").disk,
                                List.of("GET k"),
                                "--appendonly",
                                appendonly))
                .isEqualTo(NOTHING);
    }

    @Test
    void norIsItInACopyOfTheDirectory() throws Exception {
        MemoryDisk copy = new MemoryDisk(2);
        new DirectoryBuilder()
                .run("SET k old", "SAVE", "SET k new")
                .disk
                .contents()
                .forEach((file, text) -> copy.put(file, Bytes.of(text).array()));

        assertThat(serve(copy, List.of("GET k"))).isEqualTo("new");
    }

    @ParameterizedTest
    @CsvSource({
        "false, false, false",
        "false, true, false",
        "true, false, false",
        "true, true, false",
        "false, false, true"
    })
    void aBackupThatIsPutBackIsNeverPassedOver(
            boolean savedAgain, boolean keepsItsTime, boolean killed) throws Exception {
        MemoryDisk live = new MemoryDisk(1);
        MemoryDisk disk;
        String backup;
        Instant savedAt;
        try (TestServer server = new TestServer(live)) {
            server.client.pipeline(List.of("SET k good", "SAVE"));
            backup = live.contents().get(DUMP);
            savedAt = live.modified(DUMP);
            server.client.pipeline(List.of("SET k bad", savedAgain ? "SAVE" : "PING"));
            disk = killed ? live.afterKill() : live;
        }
        disk.put(DUMP, Bytes.of(backup).array());
        if (keepsItsTime) {
            disk.setModified(DUMP, savedAt);
        }

        assertThat(servedAfterEachChoice(disk, refusal(disk))).containsExactly("bad", "good");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void norIsOneThatWasMovedAwayWhileTheServerRan(boolean leavesACopy) throws Exception {
        MemoryDisk disk = new MemoryDisk(1);
        Path backup = Path.of("/backups/dump.rdb");
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of("SET k good", "SAVE", "SET k bad"));
            disk.rename(DUMP, backup);
            if (leavesACopy) {
                disk.put(DUMP, Bytes.of(disk.contents().get(backup)).array());
            }
        }
        disk.rename(backup, DUMP);

        assertThat(servedAfterEachChoice(disk, refusal(disk))).containsExactly("bad", "good");
    }

    @Test
    void threeDataSetsAreThreeChoices() throws Exception {
        MemoryDisk disk =
                new DirectoryBuilder()
                        .ourLog("first")
                        .peersLogFile("second")
                        .peersDump("third")
                        .disk;

        assertThat(servedAfterEachChoice(disk, refusal(disk)))
                .containsExactly("first", "second", "third");
    }

    @Test
    void aBackupCanBeChosenOverADamagedLogAndALogOverADamagedBackup() throws Exception {
        MemoryDisk disk = new DirectoryBuilder().ourLog("logged").ourDump("dumped").disk;
        MemoryDisk badDump = disk.afterKill();
        badDump.damage(DUMP, "dumped");
        disk.damage(TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof"), "logged");

        assertThat(refusal(disk)).contains("appendonlydir: it does not load");
        assertThat(serve(choices(disk, refusal(disk)).getLast(), List.of("GET k")))
                .isEqualTo("dumped");
        assertThat(serve(choices(badDump, refusal(badDump)).getFirst(), List.of("GET k")))
                .isEqualTo("logged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void aSaveSetsAsideEachDumpThatWasPutThereMeanwhile(String appendonly) throws Exception {
        DirectoryBuilder directory = new DirectoryBuilder();
        try (TestServer server = new TestServer(directory.disk, "--appendonly", appendonly)) {
            for (String value : List.of("first-copy", "second-copy")) {
                directory.peersDump(value);
                assertThat(server.client.pipeline(List.of("SAVE", "SAVE"))).containsOnly("+OK");
            }
        }

        assertThat(directory.disk.list(TestServer.DIRECTORY))
                .filteredOn(name -> name.startsWith("dump"))
                .hasSize(3);
        assertThat(directory.disk.contents().get(Path.of(DUMP + ".superseded")))
                .contains("first-copy");
        assertThat(directory.disk.contents().get(Path.of(DUMP + ".superseded+")))
                .contains("second-copy");
    }

    @Test
    void aLogThatAPeerBeganBesideARunningServerIsNotDeleted() throws Exception {
        DirectoryBuilder directory = new DirectoryBuilder();
        try (TestServer server = new TestServer(directory.disk, "--appendonly", "no")) {
            directory.peersLog("theirs");
            assertThat(server.client.pipeline(List.of("SAVE", "CONFIG SET appendonly yes")))
                    .containsOnly("+OK");
        }

        assertThat(directory.disk.contents().values()).anyMatch(text -> text.contains("theirs"));
    }

    /** One write to each kind of thing that a comparison must look at. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET s 2",
                "EXPIRE s 99",
                "MOVE s 1",
                "RENAME s r",
                "LMOVE l l LEFT RIGHT",
                "SADD t c",
                "ZADD z 2 a",
                "HSET h f 2",
                "HEXPIRE h 99 FIELDS 1 f",
                "XDEL x 1-1",
                "XSETID x 9-9",
                "XACK x g 1-1",
                "XGROUP SETID x g 0",
                "FUNCTION LOAD \"#!lua name=a\\nredis.register_function('f', function() end)\""
            })
    void aLogAndADumpAgreeOnlyIfNothingDiffers(String write) throws Exception {
        DirectoryBuilder directory =
                new DirectoryBuilder()
                        .run(
                                "SET s 1",
                                "RPUSH l a b",
                                "SADD t a b",
                                "ZADD z 1 a",
                                "HSET h f 1",
                                "XADD x 1-1 f v",
                                "XGROUP CREATE x g 0",
                                "XREADGROUP GROUP g c STREAMS x >",
                                "SAVE");
        String dump = directory.disk.contents().get(DUMP);

        assertThat(serve(directory.put(DUMP, dump).disk, List.of("DBSIZE"))).isEqualTo(":6");
        assertThat(refusal(directory.run(write).put(DUMP, dump).disk))
                .contains("more than one data set");
    }

    /** Returns the reply to the first command. */
    private static String serve(MemoryDisk disk, List<String> commands, String... flags)
            throws IOException {
        try (TestServer server = new TestServer(disk, flags)) {
            return server.client.pipeline(commands).getFirst().toString();
        }
    }

    private static String refusal(MemoryDisk disk, String... flags) {
        Map<Path, String> before = disk.contents();
        DataException refusal =
                Assertions.assertThrows(
                        DataException.class, () -> new TestServer(disk, flags).close());
        assertThat(disk.contents()).isEqualTo(before);
        return refusal.getMessage();
    }

    private static boolean check(MemoryDisk disk, String... flags) throws Exception {
        return TestServer.maintenance(disk, _ -> {}, flags).check(false);
    }

    private static List<String> servedAfterEachChoice(MemoryDisk disk, String refusal)
            throws IOException {
        List<String> served = new ArrayList<>();
        for (MemoryDisk chosen : choices(disk, refusal)) {
            served.add(serve(chosen, List.of("GET k")));
        }
        return served;
    }

    /** Runs each command that a refusal offers, on a copy of the disk. */
    private static List<MemoryDisk> choices(MemoryDisk disk, String refusal) throws IOException {
        List<MemoryDisk> copies = new ArrayList<>();
        for (Matcher choice = CHOICE.matcher(refusal); choice.find(); ) {
            MemoryDisk copy = disk.afterKill();
            for (String move : choice.group(2).split(" && ", -1)) {
                String[] words = move.split(" ", -1);
                for (Path file : copy.contents().keySet()) {
                    if (file.startsWith(words[1])) {
                        copy.rename(
                                file,
                                Path.of(words[2]).resolve(Path.of(words[1]).relativize(file)));
                    }
                }
            }
            copies.add(copy);
        }
        return copies;
    }
}
