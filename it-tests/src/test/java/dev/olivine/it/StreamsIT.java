package dev.olivine.it;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
class StreamsIT {
    @Test
    void aConsumersHistoryIsItsOwnAndShowsADeletedEntryAsNil(Client client) {
        client.expect(
                """
                XADD orders 5-1 sku a => "5-1"
                XADD orders 5-2 sku b => "5-2"
                XADD orders 6-0 sku c => "6-0"
                XGROUP CREATE orders pack 0 => +OK
                XREADGROUP GROUP pack w1 COUNT 2 STREAMS orders > => [["orders", [["5-1", ["sku", "a"]], ["5-2", ["sku", "b"]]]]]
                XREADGROUP GROUP pack w1 STREAMS orders 0 => [["orders", [["5-1", ["sku", "a"]], ["5-2", ["sku", "b"]]]]]
                XREADGROUP GROUP pack w2 STREAMS orders 0 => [["orders", []]]
                XACK orders pack 5-1 => :1
                XDEL orders 5-2 => :1
                XREADGROUP GROUP pack w1 STREAMS orders 0 => [["orders", [["5-2", *-1]]]]
                XREADGROUP GROUP pack w2 STREAMS orders > => [["orders", [["6-0", ["sku", "c"]]]]]
                XREADGROUP GROUP pack w2 STREAMS orders > => *-1
                """);
    }

    @Test
    void claimsMovePendingEntriesAndADeletedConsumerTakesItsOwnAlong(Client client) {
        client.expect(
                """
                XADD mail 1-1 to p => "1-1"
                XADD mail 2-1 to q => "2-1"
                XADD mail 3-1 to r => "3-1"
                XGROUP CREATE mail post 0 => +OK
                XREADGROUP GROUP post slow COUNT 2 STREAMS mail > => [["mail", [["1-1", ["to", "p"]], ["2-1", ["to", "q"]]]]]
                XREADGROUP GROUP post casual NOACK STREAMS mail > => [["mail", [["3-1", ["to", "r"]]]]]
                XCLAIM mail post fast 0 2-1 JUSTID => ["2-1"]
                XPENDING mail post => [:2, "1-1", "2-1", [["fast", "1"], ["slow", "1"]]]
                XAUTOCLAIM mail post fast 0 0 JUSTID => ["0-0", ["1-1", "2-1"], []]
                XACK mail post 1-1 => :1
                XGROUP DELCONSUMER mail post slow => :0
                XGROUP DELCONSUMER mail post casual => :0
                XGROUP DELCONSUMER mail post fast => :1
                XPENDING mail post => [:0, $-1, $-1, *-1]
                """);
    }

    @Test
    void anEmptyStreamIsAKeyThatKeepsItsLastIdAndItsDeadline(Client client) {
        client.expect(
                """
                XADD log NOMKSTREAM * a 1 => $-1
                XADD log 0-0 a 1 => -ERR The ID specified in XADD must be greater than 0-0
                EXISTS log => :0
                XADD log 7-7 a 1 => "7-7"
                PEXPIREAT log 4400000000456 => :1
                XTRIM log MAXLEN 0 => :1
                TYPE log => +stream
                OBJECT ENCODING log => "stream"
                SCAN 0 TYPE stream COUNT 100000 => ["0", ["log"]]
                PEXPIRETIME log => :4400000000456
                XADD log 7-7 a 1 => -ERR The ID specified in XADD is equal or smaller...
                XADD log 7-* a 1 => "7-8"
                SORT log => -WRONGTYPE...
                """);
    }

    @Test
    void aCopyGoesItsOwnWayAndARenamedStreamKeepsItsGroups(Client client) {
        client.expect(
                """
                XADD a 1 f x => "1-0"
                XGROUP CREATE a g 0 => +OK
                XREADGROUP GROUP g c STREAMS a > => [["a", [["1-0", ["f", "x"]]]]]
                COPY a b => :1
                XADD a 2 f y => "2-0"
                XADD b 3 f z => "3-0"
                XACK b g 1 => :1
                RENAME a c => +OK
                XRANGE c - + => [["1-0", ["f", "x"]], ["2-0", ["f", "y"]]]
                XREVRANGE b + - => [["3-0", ["f", "z"]], ["1-0", ["f", "x"]]]
                XPENDING c g => [:1, "1-0", "1-0", [["c", "1"]]]
                """);
    }

    @Test
    void idsAreUnsignedAndRunOut(Client client) {
        client.expect(
                """
                XADD s 9223372036854775808-18446744073709551615 a 1 => "9223372036854775808-18446744073709551615"
                XADD s 9223372036854775808-* a 1 => -ERR The ID specified in XADD is equal or smaller...
                XADD s * a 2 => "9223372036854775809-0"
                XADD s 18446744073709551616 a 3 => -ERR Invalid stream ID...
                XADD s 18446744073709551615-18446744073709551615 a 3 => "18446744073709551615-18446744073709551615"
                XADD s * a 4 => -ERR The stream has exhausted...
                XREAD STREAMS s 18446744073709551615-18446744073709551615 => *-1
                XTRIM s MINID 18446744073709551615-18446744073709551615 => :2
                """);
    }

    @Test
    void anEntryTripsAWatchButAGroupsBookkeepingDoesNot(Client client) {
        client.expect(
                """
                XGROUP CREATE s streams 0 MKSTREAM => +OK
                WATCH s => +OK
                XADD s 1 a 1 => "1-0"
                MULTI => +OK
                EXEC => *-1
                WATCH s => +OK
                XREADGROUP COUNT 1 GROUP streams streams STREAMS s > => [["s", [["1-0", ["a", "1"]]]]]
                XACK s streams 1 => :1
                MULTI => +OK
                XREAD BLOCK 0 STREAMS s $ => +QUEUED
                EXEC => [*-1]
                """);
    }
}
