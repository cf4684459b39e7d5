package dev.olivine.it;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each protocol makes of pairs, scores, maps, sets and absent keys. */
@ExtendWith(Fixtures.class)
class ReplyShapesIT {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
"""
ZRANGE z 0 -1 WITHSCORES       | ["kim", "8.5"]          | [["kim", ,8.5]]
ZRANGEBYSCORE z 0 9 WITHSCORES | ["kim", "8.5"]          | [["kim", ,8.5]]
ZUNION 1 z WITHSCORES          | ["kim", "8.5"]          | [["kim", ,8.5]]
ZRANDMEMBER z 1 WITHSCORES     | ["kim", "8.5"]          | [["kim", ,8.5]]
ZPOPMAX z                      | ["kim", "8.5"]          | ["kim", ,8.5]
ZPOPMAX z 1                    | ["kim", "8.5"]          | [["kim", ,8.5]]
BZPOPMAX z 0                   | ["z", "kim", "8.5"]     | ["z", "kim", ,8.5]
ZMPOP 1 z MIN                  | ["z", [["kim", "8.5"]]] | ["z", [["kim", ,8.5]]]
ZSCORE z kim                   | "8.5"                   | ,8.5
ZINCRBY z inf kim              | "inf"                   | ,inf
ZRANK z kim WITHSCORE          | [:0, "8.5"]             | [:0, ,8.5]
ZSCAN z 0                      | ["0", ["kim", "8.5"]]   | ["0", ["kim", "8.5"]]
HGETALL h                      | ["f", "1"]              | %["f", "1"]
HKEYS h                        | ["f"]                   | ["f"]
HRANDFIELD h 1 WITHVALUES      | ["f", "1"]              | [["f", "1"]]
HINCRBYFLOAT h f 0.5           | "1.5"                   | "1.5"
SMEMBERS s                     | ["m"]                   | ~["m"]
SINTER s s                     | ["m"]                   | ~["m"]
SPOP s 1                       | ["m"]                   | ~["m"]
SRANDMEMBER s 1                | ["m"]                   | ["m"]
ZMPOP 2 no none MAX            | *-1                     | _
LMPOP 1 no RIGHT               | *-1                     | _
LPOP no 3                      | *-1                     | _
LPOP no                        | $-1                     | _
LPOS no e COUNT 0              | []                      | []
LMOVE no none LEFT LEFT        | $-1                     | _
ZRANK no m WITHSCORE           | *-1                     | _
ZRANK no m                     | $-1                     | _
ZPOPMIN no                     | []                      | []
ZMSCORE no p q                 | [$-1, $-1]              | [_, _]
SPOP no 2                      | []                      | ~[]
SMEMBERS no                    | []                      | ~[]
HGETALL no                     | []                      | %[]
""")
    void aReplyHasItsProtocolsShapeInsideExecAndOut(
            String command, String resp2, String resp3, Client client) {
        for (int protocol : new int[] {2, 3}) {
            String expected = protocol == 2 ? resp2 : resp3;
            client.call("HELLO", protocol);
            fill(client);
            client.expect(command + " => " + expected);
            fill(client);
            client.call("MULTI");
            client.expect(command + " => +QUEUED");
            client.expect("EXEC => [" + expected + "]");
        }
    }

    private static void fill(Client client) {
        client.call("DEL", "z", "h", "s");
        client.call("ZADD", "z", 8.5, "kim");
        client.call("HSET", "h", "f", 1);
        client.call("SADD", "s", "m");
    }
}
