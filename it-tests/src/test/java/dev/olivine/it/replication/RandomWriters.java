package dev.olivine.it.replication;

import dev.olivine.it.generator.CommandGenerator;
import dev.olivine.it.generator.RandomArguments;
import dev.olivine.it.generator.UnjudgedCommands;
import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.ServerProcess;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Several clients that send seeded commands of every family, while others are blocked. */
final class RandomWriters {
    private static final int CLIENTS = 3;
    private static final int TURNS = 120;
    private static final int STEPS_PER_TURN = 10;
    private static final int WAITS_PER_CLIENT = 30;

    /**
     * A writer that blocked would hold up its later commands. And Redis caps a count of entries
     * read that is overstated, which Valkey and Olivine do not.
     */
    private static final Pattern LEFT_OUT = Pattern.compile("^B[LRZ]| BLOCK |^WAIT|ENTRIESREAD");

    /** These leave a stream with state that Valkey cannot hold. */
    private static final Pattern ONLY_FOR_REDIS = Pattern.compile("^XNACK|^XCFGSET|IDMP");

    /**
     * With these, a peer's own replicas fall out of step. Valkey passes on a repeated deadline in a
     * form that it rejects, and a replica of Redis expires hash fields by its own clock.
     */
    private static final Pattern BREAKS_PEERS_STREAM =
            Pattern.compile(
                    "^HSETEX .*( [EP]X(AT)? .*){2}|^(HSETEX|HPEXPIRE) TIMED", Pattern.DOTALL);

    private final RandomArguments random;
    private final List<CommandGenerator> families = new ArrayList<>();
    private boolean usesAllOfRedis;

    RandomWriters(RandomArguments random) {
        this.random = random;
        Stream.of(Peer.values()).map(CommandGenerator::judgedBy).forEach(families::addAll);
        families.addAll(Collections.nCopies(4, UnjudgedCommands::next));
    }

    /** Says whether to write what Valkey cannot hold. */
    void useAllOfRedis(boolean all) {
        usesAllOfRedis = all;
    }

    /**
     * Sends a round of commands, and returns once they have run and their short TTLs have passed.
     *
     * @param meanwhile runs while the server is still at work on them. It may end the server.
     */
    void write(GroupMember primary, Runnable meanwhile) {
        ServerProcess server = primary.server();
        List<Client> waiters = new ArrayList<>();
        for (String wait : UnjudgedCommands.WAITS) {
            waiters.add(server.connect());
            waiters.getLast()
                    .write(Client.request((Object[]) wait.split(" ")).repeat(WAITS_PER_CLIENT));
        }
        List<Client> writers = Stream.generate(server::connect).limit(CLIENTS).toList();
        for (int turn = 0; turn < TURNS; turn++) {
            random.pick(writers).write(nextRequests(primary));
        }
        writers.forEach(Client::closeOutput);
        meanwhile.run();
        // Replies are not parsed: Redis answers some malformed commands with an endless array.
        writers.forEach(Client::readUntilClosed);
        writers.forEach(Client::close);
        waiters.forEach(Client::close);
        Await.passingOf(UnjudgedCommands.SHORT_TTL_MILLIS);
    }

    private String nextRequests(GroupMember primary) {
        StringBuilder requests = new StringBuilder();
        for (int i = 0; i < STEPS_PER_TURN; i++) {
            List<String> words = random.pick(families).next(random).words();
            String line = String.join(" ", words).toUpperCase(Locale.ROOT);
            if (!LEFT_OUT.matcher(line).find()
                    && (primary.peer() == null || !BREAKS_PEERS_STREAM.matcher(line).find())
                    && (usesAllOfRedis || !ONLY_FOR_REDIS.matcher(line).find())) {
                requests.append(Client.request(words.toArray()));
            }
        }
        return requests.toString();
    }
}
