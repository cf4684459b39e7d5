package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Fixtures.class)
class StringsIT {
    @Test
    void setWithGetReturnsTheOldValueWhetherOrNotItWrites(Client client) {
        client.expect(
                """
                SET k first XX GET => $-1
                EXISTS k           => :0
                SET k first GET    => $-1
                SET k other NX     => $-1
                SET k other NX GET => "first"
                SET k second XX    => +OK
                GETSET k third     => "second"
                SETNX k fourth     => :0
                GETDEL k           => "third"
                SETNX k fourth     => :1
                """);
    }

    @Test
    void setRefusesOptionsThatContradictEachOther(Client client) {
        client.expect(
                """
                SET k v NX XX         => -ERR syntax error
                SET k v EX 10 PX 10   => -ERR syntax error
                SET k v EX 10 KEEPTTL => -ERR syntax error
                SET k v IFEQ a NX     => -ERR syntax error
                SET k v IFEQ a IFNE b => -ERR syntax error
                SET k v EX            => -ERR syntax error
                SET k v EX 0          => -ERR invalid expire time in 'set' command
                SET k v EX soon       => -ERR value is not an integer or out of range
                SET k                 => -ERR wrong number of arguments for 'set' command
                EXISTS k              => :0
                """);
    }

    @Test
    void writesAndDeletesCanDependOnAnEqualValue(Client client) {
        client.expect(
                """
                SET k a IFEQ ''    => $-1
                SET k a            => +OK
                SET k b IFEQ A     => $-1
                SET k b IFEQ a GET => "a"
                DELIFEQ k a        => :0
                DELIFEQ k b        => :1
                DELIFEQ k b        => :0
                """);
    }

    @Test
    void writesAndDeletesCanDependOnADifferentValue(Client client) {
        client.expect(
                """
                SET k a IFNE a => +OK
                SET k b IFNE a => $-1
                SET k b IFNE z => +OK
                DELEX k IFNE b => :0
                DELEX k IFEQ a => :0
                DELEX k LIKE b => -ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE
                DELEX k IFEQ b => :1
                SET k c        => +OK
                DELEX k        => :1
                """);
    }

    @Test
    void writesAndDeletesCanDependOnADigest(Client client) {
        client.expect(
                """
                DIGEST k                         => $-1
                SET k x IFDEQ 9555e8555c62dcfd   => $-1
                SET k hello                      => +OK
                DIGEST k                         => "9555e8555c62dcfd"
                SET k x IFDNE 9555e8555c62dcfd   => $-1
                SET k x IFDEQ 9555               => -ERR must be exactly 16 hexadecimal characters
                DELEX k IFDNE 9555e8555c62dcfd   => :0
                SET k bye IFDEQ 9555E8555C62DCFD => +OK
                DELEX k IFDEQ 9555e8555c62dcfd   => :0
                DELEX k IFDNE 9555e8555c62dcfd   => :1
                """);
    }

    @Test
    void multiKeyWritesSetAllKeysOrNone(Client client) {
        client.expect(
                """
                MSET a 1 b 2 a 3    => +OK
                MSET a 1 b          => -ERR wrong number of arguments for 'mset' command
                MSETNX c 4 b 5      => :0
                MSETEX 2 c 4 b 5 NX => :0
                MSETEX 2 c 4 b 5 XX => :0
                MGET a b c          => ["3", "2", $-1]
                MSETNX c 4 d 5      => :1
                MGET d c            => ["5", "4"]
                """);
    }

    @Test
    void msetexGivesAllItsKeysOneDeadline(Client client) {
        client.expect(
                """
                MSETEX 2 a 1 b 2 EXAT 4200000000 => :1
                EXPIRETIME b                     => :4200000000
                MSETEX 1 a 3 KEEPTTL             => :1
                EXPIRETIME a                     => :4200000000
                MSETEX 1 b 4                     => :1
                TTL b                            => :-1
                MSETEX 0 a 1                     => -ERR invalid numkeys value or out of range
                MSETEX 2 a 1                     => -ERR syntax error
                MGET a b                         => ["3", "4"]
                """);
    }

    @Test
    void rangesAreClampedToTheString(Client client) {
        client.expect(
                """
                APPEND k peri           => :4
                APPEND k dot            => :7
                GETRANGE k 1 3          => "eri"
                GETRANGE k -3 -1        => "dot"
                GETRANGE k -40 1        => "pe"
                GETRANGE k 4 4294967296 => "dot"
                GETRANGE k 4294967296 -1 => ""
                GETRANGE k 3 2          => ""
                SUBSTR k 0 0            => "p"
                GETRANGE absent 0 -1    => ""
                """);
    }

    @Test
    void setrangePadsWithZeroBytesAndCreatesNothingForAnEmptyValue(Client client) {
        client.expect(
                """
                SETRANGE k 5 ''        => :0
                EXISTS k               => :0
                SETRANGE k 2 ab        => :4
                GET k                  => "\0\0ab"
                SETRANGE k -1 x        => -ERR offset is out of range
                SETRANGE k 536870912 x => -ERR string exceeds maximum allowed size ...
                STRLEN k               => :4
                """);
    }

    @Test
    void countersStopAtTheEdgesOf64Bits(Client client) {
        client.expect(
                """
                INCRBY n 9223372036854775807  => :9223372036854775807
                INCR n                        => -ERR increment or decrement would overflow
                DECRBY m 9223372036854775807  => :-9223372036854775807
                DECR m                        => :-9223372036854775808
                DECR m                        => -ERR increment or decrement would overflow
                DECRBY z -9223372036854775808 => -ERR decrement would overflow
                MGET n z                      => ["9223372036854775807", $-1]
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " 1", "1 ", "+1", "01", "-0", "1.0", "9223372036854775808"})
    void onlyCanonicalIntegersCount(String text, Client client) {
        client.call("SET", "n", text);
        client.expect("INCR n => -ERR value is not an integer or out of range");
        assertThat(client.call("GET", "n").text()).isEqualTo(text);
    }

    @Test
    void floatIncrementsAreWrittenWithoutExponentOrTrailingZeros(Client client) {
        client.expect(
                """
                INCRBYFLOAT price 7.25 => "7.25"
                GET price              => "7.25"
                INCRBYFLOAT price 0.75 => "8"
                GET price              => "8"
                INCR price             => :9
                INCRBYFLOAT price 4e7  => "40000009"
                STRLEN price           => :8
                INCRBYFLOAT price 2d   => -ERR value is not a valid float
                INCRBYFLOAT price nan  => -ERR value is not a valid float
                INCRBYFLOAT price inf  => -ERR increment would produce NaN or Infinity
                INCRBYFLOAT sum -0.125 => "-0.125"
                INCRBYFLOAT sum 0.125  => "0"
                """);
    }

    @Test
    void floatIncrementsAreDecimalAndBounded(Client client) {
        client.expect(
                """
                INCRBYFLOAT sum 0.1          => "0.1"
                INCRBYFLOAT sum 0.2          => "0.3"
                INCRBYFLOAT sum 1e999999999  => -ERR ...
                INCRBYFLOAT sum 1e-999999999 => -ERR ...
                GET sum                      => "0.3"
                """);
    }

    @Test
    void lcsGivesTheSubsequenceItsLengthOrItsRuns(Client client) {
        client.expect(
                """
                MSET a forsterite b fayalite => +OK
                LCS a b                      => "fite"
                LCS a b LEN                  => :4
                LCS a absent                 => ""
                LCS a b IDX                  => ["matches", [[[:7, :9], [:5, :7]], [[:0, :0], [:0, :0]]], "len", :4]
                LCS a b IDX MINMATCHLEN 2 WITHMATCHLEN => ["matches", [[[:7, :9], [:5, :7], :3]], "len", :4]
                LCS a b IDX LEN              => -ERR If you want both the length and indexes, please just use IDX.
                """);
    }
}
