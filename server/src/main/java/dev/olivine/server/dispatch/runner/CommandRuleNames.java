package dev.olivine.server.dispatch.runner;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.security.acl.RuleVocabulary;

import java.util.Arrays;

/**
 * The names that ACL rules may use: this server's commands and categories, and those of Valkey and
 * Redis that it lacks. So a peer's users load, and a misspelt {@code -flushal} is still refused.
 */
public record CommandRuleNames(CommandTable table) implements RuleVocabulary {
    /** A command that ends with a bar stands for any subcommand. */
    private static final String OF_PEERS =
            """
            @array arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems
            arlen armget armset arnext arop arring arscan arseek arset asking client|caching
            client|capa client|getredir client|import-source client|no-evict client|no-touch
            client|pause client|tracking client|trackinginfo client|unpause cluster| clusterscan
            commandlog| config|rewrite debug delex digest dump failover latency|
            lolwut memory|doctor memory|malloc-stats memory|purge memory|stats migrate module|
            monitor msetex pfdebug pfselftest psync readonly readwrite replconf replicaof restore
            restore-asking role script|debug slaveof slowlog| sync trimslots vadd vcard vdim vemb
            vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim wait waitaof
            """;

    @Override
    public boolean knows(String name) {
        int bar = name.indexOf('|');
        return table.named(name) != null
                || Arrays.stream(AclCategory.values())
                        .map(AclCategory::ruleName)
                        .anyMatch(name::equals)
                || (bar < 0 && isOfPeers(name + "|"))
                || (name.matches("[\\w@-]+(\\|[\\w-]+)?")
                        && (isOfPeers(name) || (bar > 0 && isOfPeers(name.substring(0, bar + 1)))));
    }

    @Override
    public boolean hasSubcommands(String command) {
        CommandTable.Node node = table.named(command);
        return node != null && !node.children().isEmpty();
    }

    private static boolean isOfPeers(String name) {
        return OF_PEERS.lines().anyMatch(line -> (" " + line + " ").contains(" " + name + " "));
    }
}
