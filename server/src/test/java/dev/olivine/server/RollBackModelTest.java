package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFlag;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/** Whatever a primary's transaction did before it failed, the replica's data is as it was. */
class RollBackModelTest {
    private static final int ROUNDS = 4;
    private static final String[] NOTHING_PACKED =
            ("--hash-max-listpack-entries 0 --set-max-listpack-entries 0 --list-max-listpack-size 1"
                            + " --set-max-intset-entries 0 --zset-max-listpack-entries 0")
                    .split(" ");

    /** Random commands seldom patch a string in place, retype it, or empty a collection. */
    private static final List<String> PATCHES =
            List.of(
                    "SETRANGE patched 1 x",
                    "APPEND patched y",
                    "PEXPIRE patched 5000",
                    "DEL patched",
                    "SADD patched m",
                    "PERSIST patched",
                    "RPOP drained",
                    "LPOP drained 9",
                    "HDEL emptied a",
                    "HDEL emptied b",
                    "FUNCTION FLUSH");

    @ParameterizedTest
    @CsvSource({"1,packed", "2,large", "3,large", "4,on disk"})
    void failedTransactionLeavesNoTrace(long seed, String values) throws IOException {
        boolean onDisk = values.equals("on disk");
        String[] flags =
                onDisk
                        ? RandomCommands.ON_DISK
                        : values.equals("large") ? NOTHING_PACKED : new String[0];
        Random random = new Random(seed);
        RandomCommands commands =
                new RandomCommands(
                        random,
                        // No deadline may be past: the source would act on it, and the replica not.
                        new AtomicLong(TestServer.START_MILLIS + 1000),
                        onDisk ? RandomCommands.LONG_VALUES : RandomCommands.SHORT_VALUES);
        MemoryDisk disk = new MemoryDisk(seed);
        try (TestServer source = new TestServer(new MemoryDisk(seed));
                TestServer replica = new TestServer(disk, flags);
                FakePrimary primary = new FakePrimary()) {
            for (int round = 0; round < ROUNDS; round++) {
                source.client.pipeline(List.of("SELECT 0", "FUNCTION LOAD REPLACE " + library()));
                primary.lead(replica.client, FakePrimary.snapshotOf(source));
                primary.replicate("SET patched a", "APPEND patched " + "b".repeat(20));
                primary.replicate("RPUSH drained a b c", "HSETEX emptied EX 9 FIELDS 2 a 1 b 2");
                var before = replica.client.state();

                List<String> transaction = new ArrayList<>(List.of("MULTI"));
                transaction.addAll(PATCHES);
                transaction.addAll(acceptedWrites(source, commands));
                transaction.add(round % 2 == 0 ? "FLUSHALL" : "SWAPDB 0 1");
                transaction.addAll(List.of("SET k1 x", "SELECT 20", "EXEC"));
                primary.stream(transaction.toArray(String[]::new));

                replica.client.await("ROLE", "halted");
                assertThat(replica.client.call("INFO replication"))
                        .contains("SELECT (argument \"20\")");
                assertThat(replica.client.state()).isEqualTo(before);
                assertThat(replica.client.call("FUNCTION LIST")).contains("kept");
                try (TestServer restarted = new TestServer(disk.afterKill(), flags)) {
                    assertThat(restarted.client.state()).isEqualTo(before);
                }
            }
        }
    }

    private static String library() {
        return "\"#!lua name=kept\\nredis.register_function('f', function() end)\"";
    }

    /** Runs random commands in database 0, and returns those that a primary could pass on. */
    private static List<String> acceptedWrites(TestServer source, RandomCommands commands)
            throws IOException {
        List<String> accepted = new ArrayList<>();
        for (int batch = 0; batch < 10; batch++) {
            for (String text : commands.next(false)) {
                Command command = source.server.commands().find(Request.of(text.split(" ")));
                if (command.flags().contains(CommandFlag.WRITE)
                        && !command.flags().contains(CommandFlag.BLOCKING)
                        && !text.matches(".*\".*|PEXPIRE \\S+ -.*")
                        && !source.client.call(text).matches("-[A-Z]+ .*")) {
                    accepted.add(text);
                }
            }
        }
        return accepted;
    }
}
