package dev.olivine.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.Olivine;
import dev.olivine.OlivineException;
import dev.olivine.Session;
import dev.olivine.json.text.JsonParser;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Runs the commands through the embedded API. */
class JsonCommandsTest {
    @Test
    void valuesAreSetMergedAndDeleted() {
        expect(
                """
                JSON.SET k $.a 1 => -ERR new objects must be created at the root
                JSON.SET k $ 1 XX => null
                JSON.SET k $ {"a":1,"b":{"a":2},"c":[1,2,3]} => OK
                JSON.SET k $ 1 NX => null
                JSON.SET k $..a 9007199254740993 => OK
                JSON.SET k $.d true XX => null
                JSON.SET k $.d true NX => OK
                JSON.SET k $.x.y 1 => null
                JSON.SET k $..z 1 => -Err wrong static path
                JSON.SET k $.c[3] 1 => -ERR array index out of range
                JSON.SET k $.c [0.123456789,1] FPHA FP16 => OK
                JSON.SET k $ 1 FORMAT BSON => -ERR Olivine does not read FORMAT BSON; send JSON text
                JSON.GET k => {"a":9007199254740993,"b":{"a":9007199254740993},"c":[0.1235,1.0],"d":true}
                JSON.MERGE k $ {"a":null,"b":{"a":1,"e":{"f":null}}} => OK
                JSON.GET k b d => {"b":{"a":1,"e":{}},"d":true}
                JSON.GET k $.d .x => {"$.d":[true],".x":[]}
                JSON.GET k .x => -ERR Path does not exist
                JSON.GET k INDENT _ NEWLINE / SPACE ~ .b => {/_"a":~1,/_"e":~{}/}
                JSON.MSET k $.d 0 j $ [5] => OK
                JSON.MSET k $.d 1 j $ x => -expected value at line 1 column 1
                SET s 1 => OK
                JSON.GET s => -Existing key has wrong Redis type
                JSON.MGET k j s none $.d => [[0], [], null, null]
                JSON.CLEAR k $.* => 2
                JSON.GET k => {"b":{},"c":[],"d":0}
                JSON.DEL k $.b => 1
                JSON.FORGET k $.* => 2
                JSON.SET j $ [[1,2],3,4] => OK
                JSON.DEL j $..[0,0] => 1
                JSON.GET j => [3,4]
                JSON.DEL j => 1
                EXISTS k j => 0
                """);
    }

    @Test
    void scalarsAndArraysAreChangedAtEveryMatchOrAtNone() {
        expect(
                """
                JSON.SET k $ {"n":2,"m":9223372036854775807,"s":"é","t":true,"a":[[1],[]]} => OK
                JSON.NUMINCRBY k $.* 1 => -ERR numeric overflow
                JSON.NUMPOWBY k .n 10 => 1024
                JSON.NUMMULTBY k $['n','s'] 0.5 => [512.0,null]
                JSON.NUMMULTBY k n 1e308 => -ERR result is not a number
                JSON.NUMINCRBY k s 1 => -ERR Path does not exist or does not contains a number
                JSON.TOGGLE k $['t','n'] => [0, null]
                JSON.TOGGLE k t => true
                JSON.STRAPPEND k s "x" => 3
                JSON.STRAPPEND k s 1 => -WRONGTYPE wrong type of path value - expected string
                JSON.ARRINSERT k $.a[*] 1 7 => -ERR index out of bounds
                JSON.ARRAPPEND k $.a[*] 2 3 => [3, 2]
                JSON.ARRINSERT k $..* 0 0 => [null, null, null, null, 3, 4, 3, null, null, null, null, null]
                JSON.GET k a => [0,[0,1,2,3],[0,2,3]]
                JSON.ARRINDEX k $.a[*] 2 => [null, 2, 1]
                JSON.ARRINDEX k a[1] 2 0 2 => -1
                JSON.ARRPOP k $.a[*] => [null, 3, 3]
                JSON.ARRTRIM k a[1] 1 -1 => 2
                JSON.ARRTRIM k a[2] 9 9 => 0
                JSON.ARRPOP k a[2] => null
                JSON.RESP k a => [[, 0, [[, 1, 2], [[]]
                JSON.TYPE k $.* => [number, integer, string, boolean, array]
                JSON.OBJKEYS k => [n, m, s, t, a]
                JSON.OBJLEN k $ => [5]
                JSON.STRLEN k $['s','n'] => [3, null]
                JSON.ARRLEN k s => -ERR Path does not exist or not an array
                JSON.ARRLEN none => null
                JSON.ARRLEN none $ => -ERR could not perform this operation on a key that doesn't exist
                JSON.DEBUG MEMORY k s => 4
                JSON.SET u $ [9223372036854775807] => OK
                JSON.NUMINCRBY u $[0] 2 => [9223372036854775809]
                """);
    }

    @Test
    void theyRunInTransactionsAndScriptsAndKeepATtl() {
        expect(
                """
                MULTI => OK
                JSON.SET k $ [1] => QUEUED
                EXPIREAT k 9999999999 => QUEUED
                COPY k copy => QUEUED
                JSON.SET k $ [2] => QUEUED
                EXEC => [OK, 1, 1, OK]
                EVAL return(redis.call('JSON.ARRAPPEND',KEYS[1],'$',3)) 1 k => [2]
                JSON.MGET k copy . => [[2,3], [1]]
                EXPIRETIME k => 9999999999
                TYPE k => ReJSON-RL
                MODULE LIST => [[name, ReJSON, ver, 80800, path, , args, []]]
                COMMAND GETKEYS JSON.MSET a $ 1 b $ 2 => [a, b]
                """);
    }

    @Test
    void noEditNestsADocumentTooDeeplyOrMakesItTooLarge() {
        String deep = "[".repeat(126) + "]".repeat(126);
        expect(
                """
                JSON.SET k $ {"a":{},"b":[]} => OK
                JSON.SET k $.a.x DEEP => -ERR recursion limit exceeded
                JSON.MERGE k $.a {"x":DEEP} => -ERR recursion limit exceeded
                JSON.ARRAPPEND k $.b DEEP => -ERR recursion limit exceeded
                JSON.SET k $.a DEEP => OK
                JSON.SET k $ [MANY0] => OK
                JSON.SET k $[*] "LONG" => -ERR a JSON document may take at most 64 MB
                JSON.GET k [7] => 0
                """
                        .replace("DEEP", deep)
                        .replace("MANY", "0,".repeat(700))
                        .replace("LONG", "x".repeat(100_000)));
    }

    @Test
    void aDocumentKeepsRoomForItsTextAndIsRefusedWithoutIt() {
        String controls = '"' + "\\u0001".repeat(10_000) + '"';
        try (Olivine db = Olivine.builder().extension(new JsonExtension()).start()) {
            // Each of these documents would take 60 MB, but more than 1 GB to load.
            List<Object> words = new ArrayList<>();
            for (int key = 0; key <= Runtime.getRuntime().maxMemory() / 1_000_000_000; key++) {
                db.execute("JSON.SET", key, "$", "[" + "0,".repeat(5_999) + "0]");
                words.addAll(List.of(key, "$[*]", controls));
            }
            assertThatThrownBy(() -> db.execute("JSON.MSET", words.toArray()))
                    .hasMessageStartingWith("OOM");
            db.execute("JSON.SET", 0, "$[:100]", controls);
            // The text takes 6 MB, and loading it takes as much again.
            assertThat((Long) db.execute("MEMORY", "USAGE", 0)).isGreaterThan(10_000_000L);
        }
    }

    @Test
    void theBoundOnAValuesTextHolds() {
        RandomJson random = new RandomJson(new Random(2));
        String edges =
                "0.0 -0.05 -0.00001 -0.000001234 0.0000000000000000000001 -12.5 1e15 -0 false"
                        + " -1.2345678901234567e-308 -0.000012345678901234567 -9223372036854775808"
                        + " 18446744073709551615 {\"\\b\\\"\":\"\\u001f\\n\\\\\"}";
        Stream.concat(
                        Stream.of(edges.split(" ")),
                        Stream.generate(() -> random.value(3)).limit(200))
                .flatMap(text -> Stream.of(text, "[" + (text + ",").repeat(70) + "1]"))
                .map(text -> JsonParser.parse(Bytes.of(text.getBytes(UTF_8))))
                .forEach(
                        value ->
                                assertThat(value.maxTextBytes())
                                        .isGreaterThanOrEqualTo(
                                                JsonWriter.compact(value).length()));
    }

    @Test
    void anArrayThatIsSelectedManyTimesIsSearchedOnce() {
        try (Olivine db = Olivine.builder().extension(new JsonExtension()).start()) {
            db.execute("JSON.SET", "k", "$", "[[[" + "0,".repeat(500_000) + "1]]]");
            String path = "$" + ("[" + "0,".repeat(199) + "0]").repeat(2);
            assertThat(db.execute("JSON.ARRINDEX", "k", path, 1))
                    .isEqualTo(Collections.nCopies(40_000, 500_000L));
        }
    }

    @Test
    void aRegularExpressionWhoseCasesCannotBeListedIsRefused() {
        expect(
                """
                JSON.SET k $ ["\\u1c80","B","\\u4e2d"] => OK
                JSON.TYPE k $[?@=~'(?i)\\u1c80'] => REFUSED
                JSON.TYPE k $[?@=~'(?si:\\\\x{01C88})'] => REFUSED
                JSON.TYPE k $[?@=~'(?i)[a-\\uffff]'] => REFUSED
                JSON.TYPE k $[?@=~'[a-\\uffff]'] => [string, string]
                JSON.TYPE k $[?@=~'(?i)[a-z\\u4e00-\\u9fff]'] => [string, string]
                JSON.TYPE k $[?@=~'(?i)b|\\u0436'] => [string]
                JSON.TYPE k $[?@=~'(?i)\\\\p{Han}|\\\\p{Nd}'] => [string]
                """
                        .replace(
                                "REFUSED",
                                "-ERR a regular expression that ignores case may not have U+1C80 to"
                                        + " U+1C88, even within a range"));
    }

    @Test
    void aChangeInALargeDocumentAddsItsOwnSizeToTheLogAndTheMemory(@TempDir Path directory)
            throws IOException {
        try (Olivine db = open(directory)) {
            db.execute("JSON.SET", "k", "$", "[" + "{\"n\":12345},".repeat(50_000) + "0]");
            long logged = loggedBytes(db, directory);
            long used = (Long) db.execute("MEMORY", "USAGE", "k");
            db.execute("JSON.SET", "k", "$[777].s", '"' + "x".repeat(100) + '"');
            assertThat(loggedBytes(db, directory) - logged).isBetween(100L, 300L);
            assertThat((Long) db.execute("MEMORY", "USAGE", "k") - used).isBetween(100L, 300L);
        }
    }

    @Test
    void randomWritesSurviveTheLogARewriteAndRestoreAndAreLoggedInRedissSyntax(
            @TempDir Path directory) throws IOException {
        RandomJson random = new RandomJson(new Random(1));
        Object expected = List.of();
        for (int round = 0; round < 4; round++) {
            try (Olivine db = open(directory)) {
                if (round > 0) {
                    assertThat(db.executeText("JSON.MGET", "a", "b", ".")).isEqualTo(expected);
                }
                if (round == 2) {
                    db.merge();
                    db.execute("RESTORE", "b", 0, db.execute("DUMP", "b"), "REPLACE");
                }
                for (int step = 0; step < 400; step++) {
                    writeAtRandom(db, random);
                }
                expected = db.executeText("JSON.MGET", "a", "b", ".");
            }
        }
        try (Stream<Path> files = Files.walk(directory)) {
            Path log =
                    files.filter(file -> file.toString().endsWith(".incr.aof"))
                            .findFirst()
                            .orElseThrow();
            assertThat(Files.readString(log, ISO_8859_1))
                    .contains("$[\"k", "$..k1")
                    .doesNotContain("[?!", "::-1");
        }
    }

    private static void writeAtRandom(Olivine db, RandomJson random) {
        String key = random.pick("a", "b");
        String path =
                random.pick(
                        "$.k0",
                        ".k1",
                        "$..k1",
                        "$.k2[*]",
                        "$.*[::-1]",
                        "$.k1[?!@.k0]",
                        "$.k2..[0,0]",
                        "$.k2");
        db.execute(
                "JSON.SET",
                key,
                "$",
                "{\"k0\":1,\"k1\":{\"k1\":[true,2]},\"k2\":[[1,2],\"s\"],\"z\":0}",
                "NX");
        String[] words =
                random.pick(
                                "SET K P V",
                                "SET K P V",
                                "MSET K P V a P V",
                                "MERGE K P V",
                                "DEL K P",
                                "CLEAR K P",
                                "TOGGLE K P",
                                "NUMINCRBY K P 1",
                                "NUMMULTBY K P 0.3",
                                "STRAPPEND K P \"s\"",
                                "ARRAPPEND K P V 1",
                                "ARRINSERT K P 0 V",
                                "ARRPOP K P 0",
                                "ARRTRIM K P 1 5")
                        .split(" ", -1);
        Map<String, String> parts = Map.of("K", key, "P", path, "V", random.value(2));
        Object before = db.executeText("JSON.GET", key);
        try {
            db.execute(
                    "JSON." + words[0],
                    Stream.of(words).skip(1).map(word -> parts.getOrDefault(word, word)).toArray());
        } catch (OlivineException e) {
            assertThat(e)
                    .hasMessageMatching("(ERR (Path|numeric|result|new obj)|Err wrong static).*");
            assertThat(db.executeText("JSON.GET", key)).isEqualTo(before);
        }
    }

    private static Olivine open(Path directory) {
        return Olivine.builder().directory(directory).extension(new JsonExtension()).start();
    }

    private static long loggedBytes(Olivine db, Path directory) throws IOException {
        db.sync();
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().endsWith(".incr.aof"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    private static void expect(String transcript) {
        try (Olivine db = Olivine.builder().extension(new JsonExtension()).start();
                Session session = db.session()) {
            for (String line : transcript.lines().toList()) {
                String[] sides = line.split(" => ", -1);
                String[] words = sides[0].split(" ", -1);
                String reply;
                try {
                    reply =
                            String.valueOf(
                                    session.executeText(
                                            words[0], Stream.of(words).skip(1).toArray()));
                } catch (OlivineException e) {
                    reply = "-" + e.getMessage();
                }
                assertThat(reply)
                        .as(sides[0].substring(0, Math.min(sides[0].length(), 80)))
                        .isEqualTo(sides[1]);
            }
        }
    }
}
