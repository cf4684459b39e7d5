package dev.olivine.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

/** Drives a server's background rewrites and snapshots. */
public final class Rewrites {
    private Rewrites() {}

    /** Rewrites the log, and asserts that it worked. */
    public static void rewrite(Client client) {
        client.call("BGREWRITEAOF");
        awaitRewrite(client);
        assertThat(client.info()).containsEntry("aof_last_bgrewrite_status", "ok");
    }

    public static void awaitRewrite(Client client) {
        client.awaitStat("aof_rewrite_scheduled", 0);
        client.awaitStat("aof_rewrite_in_progress", 0);
    }
}
