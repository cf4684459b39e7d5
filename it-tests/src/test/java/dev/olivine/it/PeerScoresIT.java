package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerScoresIT {
    @Test
    void scoresOfEverySizePrintAsValkeyPrintsThem(Client olivine, Sandbox sandbox) {
        Random random = new Random(1);
        List<String> scores = new ArrayList<>();
        for (int exponent = -1074; exponent < 1024; exponent++) {
            scores.add(Double.toString(Math.scalb(1.0, exponent)));
            scores.add(Double.toString(Math.scalb(-1 - random.nextDouble(), exponent)));
            scores.add(Double.toString(random.nextDouble() * Math.pow(10, exponent % 28)));
            scores.add((random.nextLong() >> random.nextInt(63)) + "e" + exponent % 25);
        }
        List<ParsedReply> theirs = print(sandbox.start(Peer.VALKEY).connect(), scores);
        List<ParsedReply> ours = print(olivine, scores);
        for (int i = 0; i < scores.size(); i++) {
            assertThat(ours.get(i)).as(scores.get(i)).isEqualTo(theirs.get(i));
        }
    }

    private static List<ParsedReply> print(Client client, List<String> scores) {
        return client.callEach(scores.size(), i -> List.of("ZINCRBY", "k", scores.get(i), i));
    }
}
