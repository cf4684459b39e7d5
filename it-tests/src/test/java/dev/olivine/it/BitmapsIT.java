package dev.olivine.it;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
class BitmapsIT {
    @Test
    void settingABitGrowsTheStringAndKeepsItsDeadline(Client client) {
        client.expect(
                """
                SET k a EXAT 4200000000 => +OK
                SETBIT k 6 1            => :0
                GET k                   => "c"
                SETBIT k 80000 0        => :0
                STRLEN k                => :10001
                GETBIT k 6              => :1
                GETBIT k 4294967295     => :0
                EXPIRETIME k            => :4200000000
                """);
    }

    @Test
    void rangesCountInBytesOrBitsAndFromEitherEnd(Client client) {
        client.call("SET", "k", "\377".repeat(1000));
        client.expect(
                """
                BITCOUNT k           => :8000
                BITCOUNT k 1 -2      => :7984
                BITCOUNT k 3 -70 BIT => :7928
                BITPOS k 0           => :8000
                BITPOS k 0 0 -1      => :-1
                SETBIT k 4099 0      => :1
                BITPOS k 0 5 -1 BIT  => :4099
                BITPOS k 1 -3        => :7976
                BITPOS none 0        => :0
                """);
    }

    @Test
    void bitopPadsShortSourcesAndDeletesAnEmptyResult(Client client) {
        client.call("MSET", "long", "a".repeat(1001), "short", "   ");
        client.expect(
                """
                BITOP XOR long long short => :1001
                GETRANGE long 0 4         => "AAAaa"
                BITOP AND out long none   => :1001
                BITOP NOT out out         => :1001
                BITCOUNT out              => :8008
                BITOP OR out none         => :0
                EXISTS out                => :0
                """);
    }

    @Test
    void aFieldThatOverflowsWrapsSaturatesOrFails(Client client) {
        client.expect(
                """
                BITFIELD k SET i8 #1 127 INCRBY i8 8 1             => [:0, :-128]
                BITFIELD k OVERFLOW SAT INCRBY u4 0 99             => [:15]
                BITFIELD k OVERFLOW FAIL INCRBY u4 0 1 GET u4 0    => [$-1, :15]
                BITFIELD k SET i64 21 -2 INCRBY i64 21 -1          => [:0, :-3]
                BITFIELD_RO k GET u16 0 GET i64 21 GET u8 #9999999 => [:61568, :-3, :0]
                """);
    }

    @Test
    void aRefusedRequestChangesNothing(Client client) {
        client.expect(
                """
                SETBIT k 4294967296 1                     => -ERR bit offset is not an integer or out of range
                SETBIT k 0 2                              => -ERR bit is not an integer or out of range
                BITFIELD k SET u8 0 1 GET u64 0           => -ERR Invalid bitfield type...
                BITFIELD k SET i64 #4611686018427387904 1 => -ERR bit offset is not an integer or out of range
                BITFIELD_RO k SET u8 0 1                  => -ERR BITFIELD_RO only supports the GET subcommand
                EXISTS k                                  => :0
                """);
    }
}
