package dev.olivine.it;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What blocking commands answer when no element comes. */
@ExtendWith(Fixtures.class)
class BlockingRepliesIT {
    @ParameterizedTest
    @CsvSource({
        "BLPOP list %, *-1",
        "BRPOP list %, *-1",
        "BLMPOP % 1 list LEFT, *-1",
        "BLMOVE list to RIGHT LEFT %, $-1",
        "BRPOPLPUSH list to %, $-1",
        "BZPOPMIN ranks %, *-1",
        "BZPOPMAX ranks %, *-1",
        "BZMPOP % 1 ranks MAX, *-1"
    })
    void aWaitThatCannotBeServedEndsInANilAndTakesNothingLater(
            String command, String insideExec, Client client) {
        client.expect(command.replace("%", "-1") + " => -ERR timeout is negative");
        client.expect(
                command.replace("%", "2d") + " => -ERR timeout is not a float or out of range");
        client.expect(command.replace("%", "0.01") + " => *-1");
        client.call("MULTI");
        client.expect(command.replace("%", "0") + " => +QUEUED");
        client.expect("EXEC => [" + insideExec + "]");
        client.call("RPUSH", "list", "late");
        client.call("ZADD", "ranks", 1, "late");
        client.expect("EXISTS list ranks => :2");
        client.expect("EXISTS to => :0");
    }
}
