package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandTable.Node;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Keeps docs/reference/commands.md equal to the command table. Rewrite it with -Ddocs=write. */
class CommandManualTest {
    private static final Path PAGE = Path.of("../docs/reference/commands.md");
    private static final Path FACTS =
            Path.of("src/main/resources/dev/olivine/server/commands/admin/command-facts.txt");
    private static final String MARK =
            "<!-- The rest is generated from the command table: mvn verify -Ddocs=write -->\n";
    private static final List<Map.Entry<String, String>> TITLES =
            List.of(
                    Map.entry("string", "Strings"),
                    Map.entry("bitmap", "Bitmaps"),
                    Map.entry("hash", "Hashes"),
                    Map.entry("list", "Lists"),
                    Map.entry("set", "Sets"),
                    Map.entry("sorted-set", "Sorted sets"),
                    Map.entry("stream", "Streams"),
                    Map.entry("geo", "Geo"),
                    Map.entry("hyperloglog", "HyperLogLog"),
                    Map.entry("generic", "Keys and expiry"),
                    Map.entry("pubsub", "Pub/sub"),
                    Map.entry("transactions", "Transactions"),
                    Map.entry("connection", "Connections"),
                    Map.entry("server", "Server"),
                    Map.entry("cluster", "Cluster"),
                    Map.entry("scripting", "Scripting"));

    @Test
    void theManualListsEveryCommand() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            Collection<Node> nodes = server.server.commands().all();
            assertThat(nodes)
                    .allSatisfy(
                            node ->
                                    assertThat(TITLES)
                                            .anyMatch(
                                                    title -> title.getKey().equals(node.group())));
            String page = Files.readString(PAGE);
            String expected = page.substring(0, page.indexOf(MARK)) + MARK + tables(nodes);
            if ("write".equals(System.getProperty("docs"))) {
                Files.writeString(PAGE, expected);
            }
            assertThat(PAGE).content().isEqualTo(expected);
        }
    }

    @Test
    void everyCommandHasItsVersionAndComplexityAndNoneIsListedThatIsGone() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            List<String> names =
                    server.server.commands().all().stream()
                            .map(node -> node.command().name())
                            .toList();

            assertThat(Files.readAllLines(FACTS))
                    .filteredOn(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", 2)[0])
                    .as("the commands in " + FACTS)
                    .containsExactlyInAnyOrderElementsOf(names);
            for (String name : names) {
                assertThat(server.client.call("COMMAND DOCS " + name))
                        .containsPattern("since, \\d+\\.\\d+\\.\\d+, complexity, \\w");
            }
        }
    }

    private static String tables(Collection<Node> nodes) {
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, String> title : TITLES) {
            text.append("\n## ")
                    .append(title.getValue())
                    .append(
                            "\n\n"
                                    + "| Command | What it does | Difference from Valkey |\n"
                                    + "| --- | --- | --- |\n");
            nodes.stream()
                    .filter(node -> node.group().equals(title.getKey()))
                    .forEach(node -> text.append(row(node.command())));
        }
        return text.toString();
    }

    private static String row(Command command) {
        String usage =
                command.name().toUpperCase(Locale.ROOT).replace('|', ' ')
                        + " "
                        + command.arguments();
        return "| `%s` | %s | %s |\n"
                .formatted(
                        usage.strip().replace("|", "\\|"), command.summary(), command.difference());
    }
}
