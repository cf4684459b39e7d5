package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
class TransactionsIT {
    private static final String ABORTED = "*-1";
    private static final String COMMITTED = "[+OK]";

    @Test
    void queuedCommandsTakeEffectOnlyAtExec(Client client, Client other) {
        client.expect(
                """
                MULTI   => +OK
                SET k 1 => +QUEUED
                INCR k  => +QUEUED
                """);
        other.expect("GET k => $-1");
        client.expect("EXEC => [+OK, :2]");
        other.expect("GET k => \"2\"");
    }

    @Test
    void commandRefusedWhileQueuingAbortsTheWholeTransaction(Client client) {
        client.expect(
                """
                MULTI                 => +OK
                INCR debit            => +QUEUED
                TRANSFER debit credit => -ERR unknown command 'TRANSFER', with args beginning with: 'debit' 'credit'\s
                INCR credit           => +QUEUED
                EXEC                  => -EXECABORT Transaction discarded because of previous errors.
                EXISTS debit credit   => :0
                """);
    }

    @Test
    void discardForgetsQueuedCommandsAndTheirErrors(Client client) {
        client.expect(
                """
                MULTI         => +OK
                SET acct      => -ERR wrong number of arguments for 'set' command
                INCR credit   => +QUEUED
                DISCARD       => +OK
                EXISTS credit => :0
                MULTI         => +OK
                EXEC          => []
                EXEC          => -ERR EXEC without MULTI
                DISCARD       => -ERR DISCARD without MULTI
                """);
    }

    @Test
    void commandThatFailsWhileRunningLeavesTheOthersInEffect(Client client) {
        client.expect(
                """
                MULTI          => +OK
                INCR debit     => +QUEUED
                INCRBY debit x => +QUEUED
                INCR credit    => +QUEUED
                EXEC           => [:1, -ERR value is not an integer or out of range, :1]
                """);
    }

    @Test
    void transactionMayChangeDatabaseAndSeeTheWholeKeyspace(Client client) {
        client.expect(
                """
                MULTI      => +OK
                SET k zero => +QUEUED
                SELECT 1   => +QUEUED
                SET j one  => +QUEUED
                SWAPDB 0 1 => +QUEUED
                KEYS *     => +QUEUED
                EXEC       => [+OK, +OK, +OK, +OK, ["k"]]
                GET k      => "zero"
                """);
    }

    @Test
    void repliesInsideExecKeepTheirResp3Shapes(Client client) {
        client.expect(
                """
                HELLO 3            => %[...
                MULTI              => +OK
                GET absent         => +QUEUED
                CONFIG GET timeout => +QUEUED
                EXEC               => [_, %["timeout", "0"]]
                WATCH k            => +OK
                SET k v            => +OK
                MULTI              => +OK
                EXEC               => _
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET hold 1",
                "INCR hold",
                "APPEND hold 0",
                "SETRANGE hold 0 2",
                "DEL hold",
                "EXPIRE hold 1000",
                "RENAME hold gone",
                "RENAME spare hold",
                "COPY spare hold REPLACE",
                "MOVE hold 1",
                "FLUSHDB",
                "FLUSHALL",
                "SWAPDB 0 1"
            })
    void changeToAWatchedKeyAbortsExec(String change, Client client, Client other) {
        assertThat(bookAfter(change, client, other)).hasToString(ABORTED);
        client.expect("EXISTS booked => :0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET hold",
                "SETNX hold 2",
                "PERSIST hold",
                "INCRBY hold x",
                "SET spare 2",
                "COPY hold hold DB 1",
                "SWAPDB 1 2"
            })
    void commandThatLeavesAWatchedKeyAloneDoesNotAbortExec(
            String command, Client client, Client other) {
        assertThat(bookAfter(command, client, other)).hasToString(COMMITTED);
    }

    @Test
    void watchedKeyThatCameAndWentAbortsExec(Client client, Client other) {
        client.call("WATCH", "hold");
        other.call("SET", "hold", "v");
        other.call("DEL", "hold");
        assertThat(book(client)).hasToString(ABORTED);
    }

    @Test
    void watchedKeyThatExpiresAbortsExecOnce(Client client) {
        // The watch must begin while the key lives, however slow the machine.
        Await.until(
                "a live key is watched",
                () -> {
                    client.call("UNWATCH");
                    client.call("SET", "hold", "seat9", "PX", 200);
                    client.call("WATCH", "hold");
                    return client.call("EXISTS", "hold").number() == 1;
                });
        Await.passingOf(201);
        assertThat(book(client)).hasToString(ABORTED);
        client.expect(
                """
                KEYS *     => []
                WATCH hold => +OK
                """);
        assertThat(book(client)).hasToString(COMMITTED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UNWATCH", "RESET", "MULTI DISCARD", "MULTI EXEC"})
    void watchEndsWith(String commands, Client client, Client other) {
        client.call("WATCH", "hold");
        Stream.of(commands.split(" ")).forEach(client::call);
        other.call("SET", "hold", "v");
        assertThat(book(client)).hasToString(COMMITTED);
    }

    private static ParsedReply bookAfter(String command, Client client, Client other) {
        client.call("MSET", "hold", 1, "spare", 1);
        client.call("WATCH", "hold");
        other.attempt((Object[]) command.split(" "));
        return book(client);
    }

    private static ParsedReply book(Client client) {
        client.call("MULTI");
        client.call("SET", "booked", "seat9");
        return client.call("EXEC");
    }
}
