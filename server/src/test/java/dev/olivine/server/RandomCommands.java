package dev.olivine.server;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Seeded commands on a few keys, whose replies depend only on the data and the clock. */
final class RandomCommands {
    static final List<String> SHORT_VALUES = List.of("1", "2", "x");

    /** With {@link #ON_DISK}, only a few of these fit in memory. */
    static final List<String> LONG_VALUES =
            List.of("1", "0".repeat(1400) + "2", "x".repeat(1400), "y".repeat(2000));

    static final String[] ON_DISK = {"--values-on-disk", "yes", "--maxmemory", "64kb"};

    /** Each new command adds its forms here. The placeholders are filled by {@link #fill}. */
    private static final List<String> COMMANDS =
            List.of(
                    "SET %k %v",
                    "SET %k %v %c",
                    "SET %k %v %c %e",
                    "SET %k %v %e GET",
                    "SET %k %v KEEPTTL",
                    "SET %k %v IFEQ %v KEEPTTL",
                    "SET %k %v IFNE %v %e",
                    "SETNX %k %v",
                    "SETEX %k %n %v",
                    "PSETEX %k %n00 %v",
                    "GETSET %k %v",
                    "MSET %k %v %k %v",
                    "MSETNX %k %v %k %v",
                    "MSETEX 2 %k %v %k %v %c %e",
                    "MSETEX 2 %k %v %k %v KEEPTTL",
                    "GET %k",
                    "GETEX %k %e",
                    "GETEX %k PERSIST",
                    "GETDEL %k",
                    "DELIFEQ %k %v",
                    "DELEX %k IFNE %v",
                    "INCR %k",
                    "DECRBY %k %n",
                    "INCRBYFLOAT %k 0.%n",
                    "APPEND %k %v",
                    "SETRANGE %k %n %v",
                    "SETRANGE %k %n00 %v",
                    "SETBIT %k %n%n 1",
                    "SETBIT %k %n%n%n%n 0",
                    "GETBIT %k %n%n",
                    "BITCOUNT %k %n -%n BIT",
                    "BITPOS %k 1 %n",
                    "BITOP XOR %k %k %k",
                    "BITOP AND %k %k %k",
                    "BITOP NOT %k %k",
                    "BITOP DIFF %k %k %k",
                    "BITFIELD %k INCRBY i5 %n%n %n%n SET u%n #%n %n",
                    "BITFIELD %k OVERFLOW FAIL INCRBY u2 %n%n%n %n",
                    "BITFIELD_RO %k GET i64 %n",
                    "SADD unsorted %n %n 1%n",
                    "SORT unsorted BY k* ALPHA LIMIT 0 %n GET # STORE %k",
                    "SORT unsorted BY k*->%n DESC LIMIT %n 2 STORE %k",
                    "SORT unsorted BY nosort LIMIT 1 %n STORE %k",
                    "SORT_RO unsorted BY k* ALPHA DESC LIMIT 0 3 GET k*",
                    "BLPOP %k %k 0.001",
                    "BLMOVE %k %k RIGHT LEFT 0.001",
                    "BLMPOP 0.001 2 %k %k RIGHT COUNT %n",
                    "ZADD %k %n m%n %n n%n",
                    "BZPOPMAX %k %k 0.001",
                    "BZMPOP 0.001 2 %k %k MIN COUNT %n",
                    "HSET %k f%d %n",
                    "HINCRBY %k f%d %n",
                    "HSETEX %k PX %n00 FIELDS 1 f%d %n",
                    "HGETEX %k %e FIELDS 2 f0 f1",
                    "HGETDEL %k FIELDS 2 f0 f2",
                    "SADD %k %n m%n",
                    "SMOVE %k %k %n",
                    "SDIFFSTORE %k %k %k",
                    "LPUSH %k %n %n",
                    "LMOVE %k %k LEFT RIGHT",
                    "ZRANGESTORE %k %k 0 %n",
                    "ZUNIONSTORE %k 2 %k %k",
                    "GEOADD %k %n %n m%n",
                    "PFADD %k %n %n%n",
                    "PFMERGE %k %k",
                    "PFCOUNT %k %k",
                    "EXPIRE %k %n",
                    "PEXPIRE %k %n00 GT",
                    "PEXPIRE %k -%n",
                    "PEXPIREAT %k %t LT",
                    "PERSIST %k",
                    "DEL %k %k",
                    "UNLINK %k",
                    "RENAME %k %k",
                    "RENAMENX %k %k",
                    "COPY %k %k DB %d",
                    "COPY %k %k REPLACE",
                    "MOVE %k %d",
                    "DUMP %k",
                    "RESTORE %k %n00"
                        + " \"\\x00\\x01\\x37\\x0b\\x00\\xf3\\xb5\\xb2\\x29\\x8f\\x4b\\x71\\x4e\""
                        + " REPLACE",
                    "RESTORE %k %t"
                        + " \"\\x01\\x02\\x01\\x61\\x01\\x62\\x0b\\x00\\x5b\\x77\\x2d\\x0d\\x28\\x9c\\xf3\\xcc\""
                        + " ABSTTL",
                    "DELPREFIX %k",
                    "MGET %k %k %k",
                    "STRLEN %k",
                    "GETRANGE %k %n -%n",
                    "DIGEST %k",
                    "SET %k %v IFDNE 0123456789abcdef GET",
                    "LCS %k %k LEN",
                    "KEYRANGE [%k + LIMIT %n WITHVALUES",
                    "TTL %k",
                    "EVAL \"redis.call('SET',KEYS[1],7,'PX',ARGV[1])\" 1 %k %n00",
                    "EVAL \"redis.call('APPEND',ARGV[1],1) redis.call('INCR',ARGV[2])\" 0 %k %k",
                    "EVAL \"redis.call('SELECT',ARGV[1]) redis.call('DEL',KEYS[1])\" 1 %k %d",
                    "SELECT %d");

    /**
     * Keys that last as one type. They would not fit {@link #ON_DISK}: collections stay in memory.
     */
    private static final List<String> LASTING_COLLECTIONS =
            List.of(
                    "HSET h%d f%d %n f%d %n",
                    "HSETNX h%d f%d %n",
                    "HINCRBY h%d f%d %n",
                    "HINCRBYFLOAT h%d f%d 0.%n",
                    "HDEL h%d f%d f%d",
                    "HMGET h%d f0 f1 f2",
                    "HEXPIRE h%d %n FIELDS 2 f%d f%d",
                    "HPEXPIRE h%d %n00 %c FIELDS 1 f%d",
                    "HPEXPIREAT h%d %t LT FIELDS 2 f%d f%d",
                    "HPTTL h%d FIELDS 2 f%d f%d",
                    "HPERSIST h%d FIELDS 1 f%d",
                    "HGETEX h%d %e FIELDS 2 f%d f%d",
                    "HGETEX h%d PERSIST FIELDS 1 f%d",
                    "HGETDEL h%d FIELDS 1 f%d",
                    "HSETEX h%d %e FIELDS 2 f%d %n f%d %n",
                    "HSETEX h%d %c F%c KEEPTTL FIELDS 1 f%d %n",
                    "PEXPIRE h%d %n00",
                    "COPY h%d h%d REPLACE",
                    "LPUSH l%d %n %n",
                    "RPUSH l%d %n %n %n %n %n %n",
                    "RPUSH l%d" + " %n".repeat(130),
                    "RPUSHX l%d %n",
                    "LPOP l%d",
                    "RPOP l%d %n%n",
                    "LMPOP 2 l%d l%d LEFT COUNT %n",
                    "LMOVE l%d l%d RIGHT LEFT",
                    "RPOPLPUSH l%d %k",
                    "LINSERT l%d AFTER %n %n",
                    "LSET l%d -%n %n",
                    "LREM l%d -%n %n",
                    "LTRIM l%d %d -%n",
                    "ZADD z%d %n %n -0.%n m%n inf %n%n",
                    "ZADD z%d %n %n" + "-".repeat(64),
                    "ZADD z%d GT CH %n %n",
                    "ZINCRBY z%d 0.%n %n",
                    "ZREM z%d %n m%n",
                    "ZPOPMIN z%d",
                    "ZMPOP 2 z%d z%d MAX COUNT 2",
                    "ZREMRANGEBYRANK z%d %n %n",
                    "ZREMRANGEBYSCORE z%d (%n %n",
                    "ZREMRANGEBYLEX z%d - +",
                    "ZRANGESTORE %k z%d %n 0 BYSCORE REV LIMIT 1 %n",
                    "ZUNIONSTORE z%d 2 z%d s%d WEIGHTS 0.%n 1",
                    "ZINTERSTORE %k 2 z%d z%d AGGREGATE MAX",
                    "ZDIFFSTORE %k 2 z%d z%d",
                    "GEOADD g%d %c %n.%n -%n m%n",
                    "GEOADD g%d CH %n -%n.%n m%n %n %n n%n",
                    "GEOSEARCHSTORE g%d g%d FROMLONLAT %n 0 BYBOX %n000 %n000 km COUNT %n",
                    "GEOSEARCHSTORE %k g%d BYPOLYGON 3 0 9 0 -9 %n0 0 STOREDIST",
                    "GEORADIUS g%d %n 0 %n00 km STORE %k",
                    "GEORADIUSBYMEMBER g%d m%n %n00 mi STOREDIST z%d",
                    "PFADD p%d" + " %n%n%n%n".repeat(400),
                    "PFADD p%d %n%n%n%n%n",
                    "PFCOUNT p%d",
                    "PFMERGE p%d p%d",
                    "PFDEBUG TODENSE p%d",
                    "XADD x%d * f %n",
                    "XADD x%d MAXLEN ~ %n * f %n g %n",
                    "XADD y%d 1-* f %n",
                    "XADD y%d MAXLEN 1%n 1-* f%d %n",
                    "XADD y%d NOMKSTREAM MINID ~ 1-%n 1-* f %n",
                    "XTRIM x%d MINID %t",
                    "XDEL y%d 1-%d 1-%n",
                    "XSETID x%d %t ENTRIESADDED %n%n",
                    "XGROUP CREATE y%d g 0 MKSTREAM",
                    "XGROUP CREATE x%d g $ MKSTREAM ENTRIESREAD %n",
                    "XGROUP SETID y%d g 1-%d",
                    "XGROUP CREATECONSUMER y%d g c%n",
                    "XGROUP DELCONSUMER y%d g c%n",
                    "XGROUP DESTROY x%d g",
                    "XREADGROUP GROUP g c%d COUNT %n STREAMS y%d >",
                    "XREADGROUP GROUP g c%d BLOCK 1 STREAMS y%d y%d > >",
                    "XREADGROUP GROUP g c%d NOACK STREAMS x%d >",
                    "XREADGROUP GROUP g c%d STREAMS y%d y%d > 0",
                    "XACK y%d g 1-%d 1-%n",
                    "XCLAIM y%d g c%d %n00 1-%d 1-%d 1-%n FORCE",
                    "XCLAIM y%d g c%d 0 1-%d IDLE %n00 RETRYCOUNT %n JUSTID LASTID 1-%d",
                    "XAUTOCLAIM y%d g c%d 0 0 COUNT %n",
                    "COPY y%d y%d REPLACE",
                    "SADD s%d %n m%n",
                    "SADD s%d %n" + "-".repeat(64),
                    "SREM s%d %n m%n",
                    "SMOVE s%d s%d %n",
                    "SUNIONSTORE s%d s%d s%d",
                    "SINTERSTORE %k s%d s%d",
                    "SDIFFSTORE s%d s%d s%d",
                    "SINTERCARD 2 s%d s%d");

    /** Two servers would answer these differently, but a replay must do what was done. */
    private static final List<String> DRAWS =
            List.of(
                    "SPOP s%d",
                    "SPOP s%d %n",
                    "SPOP %k",
                    "EVAL \"redis.call('SET',KEYS[1],math.random(99))\" 1 %k");

    private static final List<String> RARE_COMMANDS =
            List.of("SWAPDB %d %d", "SWAPDB %d %d", "FLUSHDB", "FLUSHALL");
    private static final Pattern PLACEHOLDER = Pattern.compile("%(.)");

    private final Random random;
    private final AtomicLong now;
    private final List<String> values;

    RandomCommands(Random random, AtomicLong now, List<String> values) {
        this.random = random;
        this.now = now;
        this.values = values;
    }

    /** Some commands and transactions, with a rewrite before them if asked. */
    List<String> next(boolean rewrite) {
        List<String> commands = new ArrayList<>(rewrite ? List.of("BGREWRITEAOF") : List.of());
        for (int i = 0; i < 30; i++) {
            if (random.nextInt(10) == 0) {
                commands.addAll(List.of("MULTI", command(), command(), command(), "EXEC"));
            }
            commands.add(command());
        }
        return commands;
    }

    /** A command whose effect is left to chance. */
    String nextDraw() {
        return expand(pick(DRAWS));
    }

    private String command() {
        if (values.equals(SHORT_VALUES) && random.nextInt(4) == 0) {
            return expand(pick(LASTING_COLLECTIONS));
        }
        String template = pick(random.nextInt(150) == 0 ? RARE_COMMANDS : COMMANDS);
        return expand(template);
    }

    private String expand(String template) {
        return PLACEHOLDER.matcher(template).replaceAll(match -> fill(match.group(1)));
    }

    private String fill(String placeholder) {
        return switch (placeholder) {
            case "k" -> "k" + random.nextInt(25);
            case "v" -> pick(values);
            case "n" -> "" + (1 + random.nextInt(9));
            case "d" -> "" + random.nextInt(3);
            case "c" -> pick(List.of("NX", "XX"));
            case "t" -> "" + (now.get() - 300 + random.nextInt(3000));
            case "e" -> expand(pick(List.of("EX %n", "PX %n00", "PXAT %t")));
            default -> throw new IllegalArgumentException(placeholder);
        };
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
