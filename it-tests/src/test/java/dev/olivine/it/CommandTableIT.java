package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

@ExtendWith(Fixtures.class)
class CommandTableIT {
    @Test
    void everyListedCommandIsCountedAndHasASummary(Client client) {
        List<String> names =
                client.call("COMMAND").items().stream().map(entry -> entry.item(0).text()).toList();
        assertThat(names).contains("get", "exec", "delex").doesNotHaveDuplicates();
        assertThat(client.call("COMMAND", "COUNT").number()).isEqualTo(names.size());
        assertThat(client.call("COMMAND", "DOCS").fields())
                .containsOnlyKeys(names)
                .allSatisfy(
                        (name, docs) ->
                                assertThat(docs.fields())
                                        .as(name)
                                        .containsKeys("summary", "group"));
    }

    @Test
    void everyListedArityIsEnforced(Client client) {
        List<ParsedReply> needingArguments =
                client.call("COMMAND").items().stream()
                        .filter(entry -> Math.abs(entry.item(1).number()) > 1)
                        .toList();
        assertThat(needingArguments).isNotEmpty();
        for (ParsedReply entry : needingArguments) {
            String name = entry.item(0).text();
            assertThat(client.attempt(name))
                    .hasToString("-ERR wrong number of arguments for '" + name + "' command");
        }
    }

    @Test
    void infoGivesArityFlagsAndKeyPositions(Client client) {
        client.expect(
                """
                COMMAND INFO GET        => [["get", :2, [+readonly, +fast], :1, :1, :1, [+@read, +@string, +@fast], ...
                COMMAND INFO mset       => [["mset", :-3, [+write, +denyoom], :1, :-1, :2, ...
                COMMAND INFO config|get => [["config|get", :-3, ...
                COMMAND INFO nosuch     => [$-1]
                COMMAND DOCS nosuch     => []
                """);
    }

    @Test
    void getkeysPicksTheKeysOutOfACommand(Client client) {
        client.expect(
                """
                COMMAND GETKEYS SET k v EX 10         => ["k"]
                COMMAND GETKEYS MSET a 1 b 2          => ["a", "b"]
                COMMAND GETKEYS MSETEX 2 a 1 b 2 EX 9 => ["a", "b"]
                COMMAND GETKEYS COPY a b DB 1         => ["a", "b"]
                COMMAND GETKEYS PING                  => -ERR The command has no key arguments
                COMMAND GETKEYS NOSUCH k              => -ERR Invalid command specified
                COMMAND GETKEYS GET                   => -ERR Invalid number of arguments specified for command
                """);
    }
}
