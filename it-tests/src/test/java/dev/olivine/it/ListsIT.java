package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

@ExtendWith(Fixtures.class)
class ListsIT {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void elementsAreAddedEditedAndTakenAtEitherEnd(boolean paged, Client client) {
        fill(client, paged, "a", "b", "c");
        client.expect(
                """
                LPUSH k y x                  => :5
                RPUSHX k a                   => :6
                LINSERT k AFTER b a          => :7
                LINSERT k BEFORE none a      => :-1
                LSET k -2 C                  => +OK
                LSET k 7 z                   => -ERR index out of range
                LRANGE k 0 -1                => ["x", "y", "a", "b", "a", "C", "a"]
                LPOS k a RANK -1 COUNT 2     => [:6, :4]
                LPOS k a RANK 2 MAXLEN 4     => $-1
                LREM k -2 a                  => :2
                LPOP k                       => "x"
                LPOP k 0                     => []
                LMPOP 2 none k RIGHT COUNT 2 => ["k", ["C", "b"]]
                RPOP k 9                     => ["a", "y"]
                """);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void indexesPastEitherEndAreClampedAndNeverWrap(boolean paged, Client client) {
        fill(client, paged, "mon", "tue", "wed", "thu", "fri");
        client.expect(
                """
                LRANGE k 0 -6                   => []
                LRANGE k -40 -9                 => []
                LRANGE k -40 -5                 => ["mon"]
                LRANGE k 3 4294967296           => ["thu", "fri"]
                LRANGE k 4294967296 -1          => []
                LRANGE k -9223372036854775808 0 => ["mon"]
                LRANGE k 4 9223372036854775807  => ["fri"]
                LINDEX k -6                     => $-1
                LINDEX k 4294967296             => $-1
                LSET k -4294967297 x            => -ERR index out of range
                LTRIM k -4294967296 4294967296  => +OK
                LLEN k                          => :5
                LTRIM k 0 -6                    => +OK
                EXISTS k                        => :0
                """);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMoveChecksItsTargetFirstAndARotationKeepsTheDeadline(boolean paged, Client client) {
        fill(client, paged, "a", "b");
        client.expect(
                """
                SET text v                => +OK
                LMOVE k text LEFT LEFT    => -WRONGTYPE...
                LMOVE none text LEFT LEFT => $-1
                RPOPLPUSH k other         => "b"
                EXPIREAT k 4200000000     => :1
                LMOVE k k LEFT RIGHT      => "a"
                EXPIRETIME k              => :4200000000
                """);
    }

    @Test
    void editsAllOverALongListAgreeWithAPlainOne(Client client) {
        Random random = new Random(1);
        List<String> model =
                new ArrayList<>(IntStream.range(0, 1000).mapToObj(i -> "e" + i).toList());
        client.callEach(model.size(), i -> List.of("RPUSH", "k", model.get(i)));
        client.callEach(4000, _ -> edit(model, random));
        assertThat(client.call("LRANGE", "k", 0, -1).texts()).isEqualTo(model);
    }

    /** Changes the model, and returns the command that does the same. */
    private static List<?> edit(List<String> model, Random random) {
        int index = random.nextInt(model.size());
        String old = model.get(index);
        String fresh = "e" + random.nextInt(1000);
        return switch (random.nextInt(6)) {
            case 0 -> {
                model.set(index, fresh);
                yield List.of("LSET", "k", index, fresh);
            }
            case 1 -> {
                model.remove(model.lastIndexOf(old));
                yield List.of("LREM", "k", -1, old);
            }
            case 2 -> {
                model.addFirst(model.removeLast());
                yield List.of("RPOPLPUSH", "k", "k");
            }
            default -> {
                model.add(model.indexOf(old), fresh);
                yield List.of("LINSERT", "k", "BEFORE", old, fresh);
            }
        };
    }

    private static void fill(Client client, boolean paged, String... elements) {
        client.call("RPUSH", "k", "x".repeat(paged ? 10_000 : 1));
        client.callEach(elements.length, i -> List.of("RPUSH", "k", elements[i]));
        client.call("LPOP", "k");
    }
}
