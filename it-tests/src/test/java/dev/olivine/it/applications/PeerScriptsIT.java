package dev.olivine.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.redisson.Redisson;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.StringEntry;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Compares the scripts of BullMQ and Redisson on Olivine and on a peer. They run against Redis,
 * since Valkey has another order of string keys, which shows in the JSON that they store.
 */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerScriptsIT {
    private static final String NODE_PATH = "NODE_PATH=" + Peer.HOME.resolve("node/node_modules");

    @Test
    void everyScriptOfBullMqCompiles(Client client, Sandbox sandbox) {
        Program node =
                sandbox.run(
                        "env",
                        NODE_PATH,
                        "node",
                        "-p",
                        "Object.values(require('bullmq/dist/cjs/scripts'))"
                                + ".map((script) => script.content).join('\\0')");
        assertThat(node.exitCode()).isZero();
        List<String> sources = List.of(node.stdout().split("\0"));

        assertThat(load(sources, client, sandbox)).isEqualTo(sources.size()).isGreaterThan(40);
    }

    /** Some of its constants are only parts of a script, and both servers must refuse those. */
    @Test
    void everyScriptOfRedissonCompiles(Client client, Sandbox sandbox)
            throws IOException, URISyntaxException {
        assertThat(load(redissonSources(), client, sandbox)).isGreaterThan(300);
    }

    @Test
    void bullMqGetsTheSameRepliesAndData(ServerProcess olivine, Sandbox sandbox) {
        ServerProcess peer = sandbox.start(Peer.REDIS);
        Path scenarios = Sandbox.CHECKOUT.resolve("it-tests/src/test/node/bullmq.test.js");
        Runnable application =
                () ->
                        assertThat(
                                        sandbox.run(
                                                        "env",
                                                        NODE_PATH,
                                                        "node",
                                                        scenarios,
                                                        peer.port())
                                                .exitCode())
                                .isZero();

        replay(ScriptRecording.of(peer, application), olivine, peer);
    }

    @Test
    void redissonGetsTheSameRepliesAndData(ServerProcess olivine, Sandbox sandbox) {
        ServerProcess peer = sandbox.start(Peer.REDIS);

        replay(ScriptRecording.of(peer, () -> RedissonWorkload.run(peer.port())), olivine, peer);
    }

    @Test
    void stringKeysOfUpTo256BytesAreInTheOrderThatRedisHas(Client olivine, Sandbox sandbox) {
        String source =
                """
                local t, order = {}, {}
                for i = 1, 100 do t[(i * 7919 .. '\\200'):rep(64):sub(1, ARGV[1])] = i end
                for _, i in pairs(t) do order[#order + 1] = i end
                return order
                """;
        Client redis = sandbox.start(Peer.REDIS).connect();
        for (int length : new int[] {3, 31, 32, 65, 256}) {
            assertThat(olivine.call("EVAL", source, 0, length))
                    .isEqualTo(redis.call("EVAL", source, 0, length));
        }
    }

    /** Requires Valkey's reply to each SCRIPT LOAD, and returns how many succeeded. */
    private static int load(Collection<String> sources, Client olivine, Sandbox sandbox) {
        Client valkey = sandbox.start(Peer.VALKEY).connect();
        int loaded = 0;
        for (String source : sources) {
            ParsedReply expected = valkey.attempt("SCRIPT", "LOAD", source);
            assertThat(olivine.attempt("SCRIPT", "LOAD", source)).as(source).isEqualTo(expected);
            loaded += expected.isError() ? 0 : 1;
        }
        olivine.call("SCRIPT", "FLUSH");
        return loaded;
    }

    private static void replay(
            List<List<String>> requests, ServerProcess olivine, ServerProcess peer) {
        Client ours = olivine.connect();
        Client theirs = peer.connect();
        theirs.call("FLUSHALL");
        for (List<String> request : requests) {
            ParsedReply expected = theirs.attempt(request.toArray());
            assertThat(expected.isError())
                    .as("%s for %s", expected, request.subList(2, request.size()))
                    .isFalse();
            assertThat(ours.attempt(request.toArray()))
                    .as("%s", request.subList(2, request.size()))
                    .isEqualTo(expected);
        }
        assertThat(valuesOf(olivine)).hasSizeGreaterThan(10).isEqualTo(valuesOf(peer));
    }

    /** Leaves out the deadlines, which follow each server's clock. */
    private static Map<String, List<String>> valuesOf(ServerProcess server) {
        Map<String, List<String>> values = new TreeMap<>();
        Contents.of(server).forEach((key, entry) -> values.put(key, entry.value()));
        return values;
    }

    private static Set<String> redissonSources() throws IOException, URISyntaxException {
        Path jar =
                Path.of(Redisson.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Set<String> sources = new TreeSet<>();
        try (ZipFile classes = new ZipFile(jar.toFile())) {
            for (ZipEntry file : Collections.list(classes.entries())) {
                if (file.getName().endsWith(".class")) {
                    addSources(classes.getInputStream(file).readAllBytes(), sources);
                }
            }
        }
        return sources;
    }

    private static void addSources(byte[] classFile, Set<String> sources) {
        for (PoolEntry constant : ClassFile.of().parse(classFile).constantPool()) {
            if (constant instanceof StringEntry text && text.stringValue().contains("redis.call")) {
                sources.add(text.stringValue());
            }
        }
    }
}
