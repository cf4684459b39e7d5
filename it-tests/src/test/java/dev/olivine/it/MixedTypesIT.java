package dev.olivine.it;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that meet a key of another type. */
@ExtendWith(Fixtures.class)
class MixedTypesIT {
    @ParameterizedTest
    @ValueSource(strings = {"HSET k f v", "RPUSH k v", "SADD k v", "ZADD k 1 v"})
    void setReplacesACollectionUnlessItMustReturnIt(String create, Client client) {
        client.call((Object[]) create.split(" "));
        client.expect(
                """
                SET k flat GET        => -WRONGTYPE...
                SET k flat XX GET     => -WRONGTYPE...
                SET k flat NX GET     => -WRONGTYPE...
                SET k flat IFEQ v     => -WRONGTYPE...
                GETSET k flat         => -WRONGTYPE...
                GETDEL k              => -WRONGTYPE...
                INCRBYFLOAT k 1       => -WRONGTYPE...
                SETRANGE k 4294967296 a => -WRONGTYPE...
                SET k flat NX         => $-1
                MSETNX k flat         => :0
                MGET k                => [$-1]
                EXPIREAT k 4200000000 => :1
                SET k flat XX KEEPTTL => +OK
                EXPIRETIME k          => :4200000000
                SET k other NX GET    => "flat"
                """);
    }

    @Test
    void aWrongTypeInsideExecFailsOnlyItsOwnCommand(Client client) {
        client.expect(
                """
                MULTI         => +OK
                INCR debit    => +QUEUED
                LPUSH debit x => +QUEUED
                INCR credit   => +QUEUED
                EXEC          => [:1, -WRONGTYPE Operation against a key holding the wrong kind of value, :1]
                """);
    }

    @Test
    void aPopFromSeveralKeysStopsAtTheFirstThatExists(Client client) {
        client.expect(
                """
                SET label text                  => +OK
                RPUSH jobs j1 j2 j3             => :3
                LMPOP 3 vacant label jobs RIGHT => -WRONGTYPE...
                LMPOP 3 vacant jobs label RIGHT => ["jobs", ["j3"]]
                BRPOP vacant label jobs 0       => -WRONGTYPE...
                BRPOP vacant jobs label 0       => ["jobs", "j2"]
                BZPOPMIN jobs 0                 => -WRONGTYPE...
                BZMPOP 0 1 jobs MIN             => -WRONGTYPE...
                BLMPOP 0 1 label LEFT           => -WRONGTYPE...
                BLMOVE jobs label LEFT LEFT 0   => -WRONGTYPE...
                BRPOPLPUSH jobs label 0         => -WRONGTYPE...
                LRANGE jobs 0 -1                => ["j1"]
                """);
    }
}
