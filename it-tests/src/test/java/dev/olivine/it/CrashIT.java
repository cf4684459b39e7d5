package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.OptimizingCompiler;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Workload;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;

/** Servers that die under load, again and again on one directory. */
@ExtendWith(Fixtures.class)
@FourCarriers
@OptimizingCompiler
@Tag("slow")
class CrashIT {
    private static final int BALLAST_KEYS = 100_000;

    private final List<Workload> workloads = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({"always,no,0", "everysec,no,0", "no,no,0", "always,yes,64kb", "everysec,yes,64kb"})
    void killLosesNothingThatWasAcknowledgedOrRead(
            String policy, String onDisk, String maxmemory, Sandbox sandbox) {
        String[] flags = {
            "--appendfsync", policy, "--values-on-disk", onDisk, "--maxmemory", maxmemory
        };
        ServerProcess server = sandbox.start(flags);
        for (int crash = 0; crash < 2; crash++) {
            load(server).awaitRounds(200);
            server.kill();
            server = recover(sandbox, flags);
        }
    }

    @ParameterizedTest
    @CsvSource({"always,no,0", "everysec,no,0", "no,no,0", "everysec,yes,8mb"})
    void killDuringOrAfterARewriteLosesAndRepeatsNothing(
            String policy, String onDisk, String maxmemory, Sandbox sandbox) {
        String[] flags = {
            "--appendfsync", policy, "--values-on-disk", onDisk, "--maxmemory", maxmemory
        };
        ServerProcess server = sandbox.start(flags);
        // Enough data that the writers change keys on both sides of the rewrite's progress.
        server.connect().callEach(BALLAST_KEYS, i -> List.of("SET", i, "x".repeat(100)));

        for (int finishedRewrites = 0; finishedRewrites < 2; finishedRewrites++) {
            Workload workload = load(server);
            Client admin = server.connect();
            workload.awaitRounds(20);
            for (int i = 0; i < finishedRewrites; i++) {
                Rewrites.rewrite(admin);
            }
            Await.until(
                    "a rewrite is under way",
                    () -> {
                        admin.attempt("BGREWRITEAOF");
                        return admin.stat("aof_rewrite_in_progress") == 1;
                    });
            server.kill();
            server = recover(sandbox, flags);
            assertThat(server.connect().callEach(BALLAST_KEYS, i -> List.of("GET", i)))
                    .allMatch(value -> value.text().equals("x".repeat(100)));
        }
    }

    @Test
    void killAmidAutomaticRewritesLosesAndRepeatsNothing(Sandbox sandbox) {
        String[] eager = {
            "--auto-aof-rewrite-min-size", "16kb", "--auto-aof-rewrite-percentage", "1"
        };
        ServerProcess server = sandbox.start(eager);
        for (int crash = 0; crash < 2; crash++) {
            load(server);
            Client admin = server.connect();
            Await.until("the log was rewritten", () -> admin.stat("aof_rewrites") >= 2);
            workloads.getLast().awaitRounds(1);
            server.kill();
            server = recover(sandbox, eager);
        }
    }

    @Test
    void logSwitchedOnUnderLoadHoldsEveryWrite(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", "no", "--save", "");
        Workload workload = load(server);
        workload.awaitRounds(100);
        server.connect().call("CONFIG", "SET", "appendonly", "yes");
        workload.awaitRounds(100);
        server.kill();
        recover(sandbox);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void sigtermUnderLoadExitsZeroAndKeepsEveryWrite(String appendonly, Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", appendonly);
        load(server).awaitRounds(200);
        server.stop();
        recover(sandbox, "--appendonly", appendonly);
    }

    private Workload load(ServerProcess server) {
        workloads.add(new Workload(server, "run" + workloads.size()));
        return workloads.getLast();
    }

    private ServerProcess recover(Sandbox sandbox, String... flags) {
        ServerProcess server = sandbox.start(flags);
        workloads.forEach(workload -> workload.assertSurvivedIn(server.connect()));
        return server;
    }
}
