package dev.olivine.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Locale;

/** A server that Olivine is compared with, installed under {@code $OLIVINE_PEERS}. */
public enum Peer {
    VALKEY,
    REDIS;

    /** Where bin/install-peers puts what it installs. */
    public static final Path HOME =
            Sandbox.CHECKOUT.resolve(System.getenv().getOrDefault("OLIVINE_PEERS", ".peers"));

    /** The path of, say, {@code valkey-cli} for "cli". Fails the test if it is not installed. */
    public Path tool(String suffix) {
        String name = name().toLowerCase(Locale.ROOT);
        Path tool = HOME.resolve(name, "bin", name + "-" + suffix);
        assertThat(tool).as("a peer: run .ci/run, or set OLIVINE_PEERS").isExecutable();
        return tool;
    }
}
