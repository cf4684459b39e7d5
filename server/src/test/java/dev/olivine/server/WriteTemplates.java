package dev.olivine.server;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/**
 * At least one request for every write command, each of which succeeds on the keys that {@link
 * #KEYS} makes. In a template {@code %i} numbers a set of those keys, {@code %v} is a text of a
 * random length, and {@code %p} is the port of another server.
 */
final class WriteTemplates {
    /** One key of each type. The stream has a group with two pending entries. */
    static final List<String> KEYS =
            """
            SET k%i %v
            SET n%i 9
            SET ttl%i v EX 999
            HSET h%i a 1 b 2 c 3 d %v
            HSETEX e%i EX 999 FIELDS 2 a 1 b 2
            RPUSH l%i a b c %v
            SADD s%i a b c 1 2
            ZADD z%i 0 a 0 b 0 c 0 d
            GEOADD g%i 1 1 a 2 2 b
            PFADD p%i a b
            XADD x%i 1-1 f %v
            XADD x%i 1-2 f v
            XADD x%i 1-3 f v
            XGROUP CREATE x%i g 0
            XREADGROUP GROUP g c COUNT 2 STREAMS x%i >
            """
                    .lines()
                    .toList();

    /** Requests that add nothing, and that a server must run however full it is. */
    static final List<String> REMOVALS =
            """
            DEL k%i h%i
            UNLINK l%i
            GETDEL k%i
            DELEX k%i IFNE other
            DELIFEQ n%i 9
            PURGEEXPIRED
            EXPIRE k%i 0
            PEXPIRE h%i -1
            EXPIREAT l%i 1
            PEXPIREAT s%i 1
            EXPIRE ttl%i 5
            GETEX k%i PXAT 1
            GETEX ttl%i PERSIST
            PERSIST ttl%i
            MIGRATE 127.0.0.1 %p k%i 0 60000 REPLACE
            HDEL h%i a d
            HGETDEL h%i FIELDS 2 a d
            HEXPIRE h%i 0 FIELDS 1 a
            HGETEX h%i PXAT 1 FIELDS 1 a
            HPERSIST e%i FIELDS 1 a
            LPOP l%i
            RPOP l%i 2
            LMPOP 1 l%i LEFT COUNT 2
            BLPOP l%i 1
            BRPOP l%i 1
            BLMPOP 1 1 l%i RIGHT
            LREM l%i 0 b
            LTRIM l%i 1 2
            SREM s%i a 1
            SPOP s%i
            SPOP s%i 3
            ZREM z%i b
            ZPOPMIN z%i
            ZPOPMAX z%i 2
            ZMPOP 1 z%i MIN
            BZPOPMIN z%i 1
            BZPOPMAX z%i 1
            BZMPOP 1 1 z%i MAX
            ZREMRANGEBYRANK z%i 0 1
            ZREMRANGEBYSCORE z%i 0 1
            ZREMRANGEBYLEX z%i [b [c
            XDEL x%i 1-1
            XDELEX x%i DELREF IDS 1 1-1
            XACKDEL x%i g IDS 1 1-2
            XTRIM x%i MAXLEN 1
            XACK x%i g 1-1
            XGROUP DELCONSUMER x%i g c
            XGROUP DESTROY x%i g
            """
                    .lines()
                    .toList();

    /** Removals that reach beyond one set of keys, in an order in which each has work to do. */
    static final List<String> SWEEPS =
            """
            FUNCTION DELETE first
            FUNCTION FLUSH
            SWAPDB 0 1
            SWAPDB 0 1
            DELPREFIX k1
            FLUSHDB
            FLUSHALL
            """
                    .lines()
                    .toList();

    /** Requests that add data, or may. */
    static final List<String> ADDITIONS =
            """
            SET new%i %v
            SETNX new%i %v
            SETEX new%i 999 %v
            PSETEX new%i 999 %v
            GETSET n%i %v
            MSET new%i %v n%i %v
            MSETNX new%i %v
            MSETEX 1 new%i %v EX 999
            APPEND k%i %v
            SETRANGE k%i 9000 %v
            INCR new%i
            DECR new%i
            INCREX new%i BYINT 9 EX 999
            INCRBY n%i 999999999999
            DECRBY n%i 999999999999
            INCRBYFLOAT n%i 0.123456789
            SETBIT new%i 90000 1
            BITFIELD new%i SET u8 90000 1
            BITOP NOT new%i k%i
            PFADD p%i c d e f g h i j
            PFMERGE new%i p%i
            PFDEBUG TODENSE p%i
            EXPIRE k%i 999
            PEXPIRE h%i 999999
            EXPIREAT n%i 1900000000
            PEXPIREAT s%i 1900000000000
            GETEX n%i EX 999
            RENAME n%i %v
            RENAMENX h%i %v
            COPY h%i new%i
            MOVE k%i 2
            RESTORE new%i 0 "\\x00\\x01\\x37\\x0b\\x00\\xf3\\xb5\\xb2\\x29\\x8f\\x4b\\x71\\x4e"
            RESTORE-ASKING new%i 0 "\\x00\\x01\\x37\\x0b\\x00\\xf3\\xb5\\xb2\\x29\\x8f\\x4b\\x71\\x4e"
            SORT l%i ALPHA STORE new%i
            HSET h%i %v %v
            HMSET h%i %v %v
            HSETNX h%i %v %v
            HSETEX h%i EX 999 FIELDS 1 %v %v
            HINCRBY h%i %v 1
            HINCRBYFLOAT h%i %v 0.5
            HEXPIRE h%i 999 FIELDS 2 a b
            HPEXPIRE h%i 999999 FIELDS 2 a b
            HEXPIREAT h%i 1900000000 FIELDS 2 a b
            HPEXPIREAT h%i 1900000000000 FIELDS 2 a b
            HGETEX h%i EX 999 FIELDS 2 a b
            LPUSH l%i %v
            RPUSH l%i %v
            LPUSHX l%i %v
            RPUSHX l%i %v
            LINSERT l%i AFTER a %v
            LSET l%i 0 %v
            LMOVE l%i %v LEFT LEFT
            RPOPLPUSH l%i %v
            BLMOVE l%i %v LEFT LEFT 1
            BRPOPLPUSH l%i %v 1
            SADD s%i %v
            SMOVE s%i %v a
            SUNIONSTORE new%i s%i
            SINTERSTORE new%i s%i
            SDIFFSTORE new%i s%i
            ZADD z%i 1 %v
            ZINCRBY z%i 1 %v
            ZRANGESTORE new%i z%i 0 -1
            ZUNIONSTORE new%i 2 z%i s%i
            ZINTERSTORE new%i 1 z%i
            ZDIFFSTORE new%i 1 z%i
            GEOADD g%i 3 3 %v
            GEORADIUS g%i 1 1 999 km STORE new%i
            GEORADIUSBYMEMBER g%i a 999 km STORE new%i
            GEOSEARCHSTORE new%i g%i FROMMEMBER a BYRADIUS 999 km
            XNACK x%i g FAIL IDS 1 1-3 FORCE
            XCFGSET x%i IDMP-MAXSIZE 9
            XIDMPRECORD x%i producer %v 1-1
            XADD x%i * f %v
            XSETID x%i 9-9
            XGROUP CREATE x%i %v 0
            XGROUP CREATECONSUMER x%i g %v
            XGROUP SETID x%i g 0
            XREADGROUP GROUP g %v STREAMS x%i >
            XCLAIM x%i g %v 0 1-3 FORCE
            XAUTOCLAIM x%i g %v 0 0
            FUNCTION LOAD "#!lua name=library%i\\nredis.register_function('f%i', function() end) -- %v"
            FUNCTION RESTORE "\\xf58#!lua name=r\\x0aredis.register_function('r',function() end)\\x0b\\x00V\\xf9k\\xbc\\xe3D\\x81\\xb5"
            """
                    .lines()
                    .toList();

    private static final Pattern PLACEHOLDER = Pattern.compile("%.");

    private final Random random;
    private final int otherPort;

    WriteTemplates(Random random, int otherPort) {
        this.random = random;
        this.otherPort = otherPort;
    }

    String fill(String template, int keySet) {
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(
                        match ->
                                switch (match.group()) {
                                    case "%i" -> "" + keySet;
                                    case "%p" -> "" + otherPort;
                                    default -> keySet + "v".repeat(1 << random.nextInt(11));
                                });
    }
}
