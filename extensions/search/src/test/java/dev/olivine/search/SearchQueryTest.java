package dev.olivine.search;

import static dev.olivine.search.SearchFixture.vector;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

class SearchQueryTest {
    private final SearchFixture server = new SearchFixture();

    @BeforeEach
    void fill() {
        server.call(
                "FT.CREATE idx PREFIX 1 d SCHEMA title TEXT WEIGHT 3 body TEXT tags TAG"
                    + " INDEXMISSING INDEXEMPTY n NUMERIC at GEO v VECTOR HNSW 6 TYPE FLOAT32 DIM 2"
                    + " DISTANCE_METRIC L2");
        server.call(
                "HSET d1 n 1 at 2.35,48.85",
                "title",
                "Running shoes",
                "body",
                "the quick brown fox",
                "tags",
                "Red, new york",
                "v",
                vector(0, 0));
        server.call(
                "HSET d2 n 2 at -0.13,51.5",
                "title",
                "Brown boots",
                "body",
                "a fox runs, quick and quiet",
                "tags",
                "a-b,blue",
                "v",
                vector(1, 0));
        server.call("HSET d3 n 3", "title", "Hats", "body", "slow dog", "v", vector(3, 0));
        server.call("HSET d4 n -4", "title", "Socks", "tags", "");
        server.call("HSET other title shoes");
    }

    @AfterEach
    void close() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = "->",
            quoteCharacter = '`',
            textBlock =
                    """
                    shoes -> d1
                    run -> d1 d2
                    "running" -> d1
                    the ->
                    @title:brown -> d2
                    @title|body:brown -> d1 d2
                    "quick brown" -> d1
                    "brown quick" ->
                    "shoes quick" ->
                    (shoes quick)=>{$slop: 5} -> d1
                    @body:(quick fox)=>{$slop: 0} ->
                    @body:(quick fox)=>{$slop: 1} -> d1 d2
                    @body:(quick fox)=>{$slop: 1; $inorder: true} -> d1
                    fox -shoes -> d2
                    dog ~fox -> d3
                    hats | socks -> d3 d4
                    qui* -> d1 d2
                    *ots -> d2
                    *oc* -> d4
                    w'?o?ts' -> d2
                    %hets% -> d3
                    %%hexs%% -> d3
                    @tags:{RED} -> d1
                    @tags:{new york | a\\-b} -> d1 d2
                    @tags:{"a-b"} -> d2
                    @tags:{bl*} -> d2
                    @tags:{""} -> d4
                    ismissing(@tags) -> d3
                    @n:[(1 +inf] -> d2 d3
                    @n:[-inf -4] -> d4
                    @n:[2] -> d2
                    @n>=2 @n!=3 -> d2
                    @at:[2.3 48.8 10 km] -> d1
                    @at:[2.3 48.8 400 km] -> d1 d2
                    """)
    void queryMatches(String query, String keys) {
        assertThat(String.join(" ", server.keys(query))).isEqualTo(Objects.toString(keys, ""));
    }

    @Test
    void dialectsBindOperatorsDifferently() {
        assertThat(server.keys("-quick dog", 1)).containsExactly("d1", "d2", "d3", "d4");
        assertThat(server.keys("-quick dog", 2)).containsExactly("d3");
        assertThat(server.keys("@title:brown fox", 1)).isEmpty();
        assertThat(server.keys("@title:brown fox", 2)).containsExactly("d2");
        assertThat(server.keys("@n:[1 1] | @n:[3 3] dog", 1)).containsExactly("d3");
        assertThat(server.keys("@n:[1 1] | @n:[3 3] dog", 2)).containsExactly("d1", "d3");
        assertThat(server.keys("@absent:fox", 1)).isEmpty();
        assertThat(server.search("@absent:fox", "DIALECT 2")).contains("Unknown field");
    }

    @Test
    void parametersStandForTermsTagsAndNumbers() {
        assertThat(
                        server.search(
                                "$w @tags:{$t} @n:[-$n $n]",
                                "NOCONTENT DIALECT 2 PARAMS 6 w fox t a-b n 2"))
                .isEqualTo("[1, d2]");
        assertThat(server.search("$w", "DIALECT 2")).contains("No such parameter `w`");
    }

    @Test
    void resultsAreRankedSortedAndPaged() {
        assertThat(server.search("brown", "NOCONTENT")).isEqualTo("[2, d2, d1]");
        assertThat(server.search("shoes | (dog)=>{$weight: 9}", "NOCONTENT"))
                .isEqualTo("[2, d3, d1]");
        assertThat(server.search("*", "SORTBY n DESC LIMIT 1 2 RETURN 3 n AS m"))
                .isEqualTo("[4, d2, [m, 2], d1, [m, 1]]");
        assertThat(server.search("*", "SORTBY body DESC NOCONTENT"))
                .isEqualTo("[4, d1, d3, d2, d4]");
        assertThat(server.search("*", "LIMIT 0 0")).isEqualTo("[4]");
        assertThat(server.search("*", "NOCONTENT INKEYS 2 d1 d3 FILTER n (1 9"))
                .isEqualTo("[1, d3]");
        assertThat(server.search("run", "NOCONTENT VERBATIM")).isEqualTo("[0]");
    }

    @Test
    void scoreFollowsTheFormulaOfBm25() {
        List<?> reply = (List<?>) server.reply("FT.SEARCH idx dog NOCONTENT WITHSCORES");

        double averageLength = (9 + 10 + 5 + 3) / 4.0;
        double expected =
                Math.log(1 + 3.5 / 1.5) * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 5 / averageLength));
        assertThat(Double.parseDouble(reply.get(2).toString()))
                .isBetween(expected - 1e-6, expected + 1e-6);
        assertThat(server.search("dog", "NOCONTENT WITHSCORES SCORER BM25STD.NORM"))
                .isEqualTo("[1, d3, 1]");
        assertThat(server.search("hats", "NOCONTENT WITHSCORES SCORER DISMAX"))
                .isEqualTo("[1, d3, 3]");
    }

    @Test
    void nearestVectorsAreFilteredAndFollowChanges() {
        String options = "FT.SEARCH idx";
        Object[] rest = {"PARAMS", 2, "q", vector(0, 0), "RETURN", 1, "far", "DIALECT", 2};
        Function<String, String> search =
                query ->
                        server.call(
                                options,
                                Stream.concat(Stream.of(query), Stream.of(rest)).toArray());

        assertThat(search.apply("*=>[KNN 2 @v $q AS far]"))
                .isEqualTo("[2, d1, [far, 0], d2, [far, 1]]");
        assertThat(
                        search.apply(
                                "(@n:[2 3])=>[KNN 1 @v $q EF_RUNTIME 20]=>{$yield_distance_as:"
                                        + " far}"))
                .isEqualTo("[1, d2, [far, 1]]");
        assertThat(search.apply("-shoes @v:[VECTOR_RANGE 2 $q]=>{$YIELD_DISTANCE_AS: far}"))
                .isEqualTo("[1, d2, [far, 1]]");
        server.call("HSET d3 v", (Object) vector(0.5, 0));
        server.call("HSET d2 n 7");
        server.call("DEL d1");
        assertThat(search.apply("*=>[KNN 9 @v $q AS far]"))
                .isEqualTo("[2, d3, [far, 0.25], d2, [far, 1]]");
        assertThat(server.search("*=>[KNN 1 @v $q]", "PARAMS 2 q short DIALECT 2"))
                .contains("blob size");
    }

    @Test
    void soughtWordsAreHighlightedAndSummarized() {
        assertThat(server.search("boots run", "RETURN 2 title body HIGHLIGHT"))
                .isEqualTo(
                        "[1, d2, [title, Brown <b>boots</b>, body, a fox <b>runs</b>, quick and"
                                + " quiet]]");
        assertThat(
                        server.search(
                                "boots run",
                                "RETURN 1 body SUMMARIZE LEN 3 SEPARATOR ; HIGHLIGHT TAGS ( )"))
                .isEqualTo("[1, d2, [body, fox (runs), quick;]]");
    }

    @Test
    void synonymsMatchEachOther() {
        server.call("FT.SYNUPDATE idx pets dog Hound");

        assertThat(server.keys("hound")).containsExactly("d3");
        assertThat(server.call("FT.SYNDUMP idx")).isEqualTo("[dog, [pets], hound, [pets]]");
        assertThat(server.call("FT.EXPLAIN idx hound"))
                .isEqualTo("UNION {\n  hound\n  +hound(expanded)\n  dog(expanded)\n}\n");
    }

    @Test
    void unsuitableValueKeepsItsDocumentOutAndIsReported() {
        server.call("HSET d1 n many");

        assertThat(server.keys("shoes")).isEmpty();
        assertThat(server.call("FT.INFO idx"))
                .contains(
                        "num_docs, 3", "hash_indexing_failures, 1", "last indexing error key, d1");
        assertThat(server.call("FT.TAGVALS idx tags")).isEqualTo("[, a-b, blue]");
    }

    @Test
    void jsonDocumentsAreIndexedByTheirPaths() {
        server.call("FT.DROPINDEX idx");
        server.call(
                "FT.CREATE idx ON JSON SCHEMA $.name AS name TEXT $.tags[*] AS tags TAG $.sizes AS"
                        + " size NUMERIC $.ok AS ok TAG $.v AS v VECTOR FLAT 6 TYPE FLOAT32 DIM 2"
                        + " DISTANCE_METRIC L2");
        server.call(
                "JSON.SET j1 $",
                "{\"name\":\"red"
                    + " hat\",\"tags\":[\"a,b\",\"c\"],\"sizes\":[1,9],\"ok\":true,\"v\":[1,2]}");
        server.call("JSON.SET j2 $", "{\"name\":null}");

        assertThat(server.keys("*")).containsExactly("j1", "j2");
        assertThat(server.keys("hat @tags:{a\\,b} @size:[8 10] @ok:{true}")).containsExactly("j1");
        assertThat(server.search("-hat", "DIALECT 2")).isEqualTo("[1, j2, [$, {\"name\":null}]]");
        assertThat(server.search("hat", "RETURN 1 tags DIALECT 2"))
                .isEqualTo("[1, j1, [tags, a,b]]");
        assertThat(server.search("hat", "RETURN 1 tags DIALECT 3"))
                .isEqualTo("[1, j1, [tags, [\"a,b\",\"c\"]]]");
        assertThat(
                        server.call(
                                "FT.SEARCH idx",
                                "*=>[KNN 1 @v $q]",
                                "PARAMS",
                                2,
                                "q",
                                vector(1, 0),
                                "RETURN",
                                1,
                                "__v_score",
                                "DIALECT",
                                2))
                .isEqualTo("[1, j1, [__v_score, 4]]");
        server.call("JSON.SET j1 $.name \"cap\"");
        assertThat(server.keys("hat")).isEmpty();
    }

    @Test
    void limitsAndMissingFeaturesAreRefusedByName() {
        assertThat(server.search("(".repeat(100_000), "DIALECT 2")).contains("at most 64 levels");
        assertThat(server.search("xy ".repeat(70_000), "DIALECT 2"))
                .contains("terms and operators");
        assertThat(server.search("x".repeat(2 << 20), "DIALECT 2")).contains("at most 1 MB");
        assertThat(server.search("*", "LIMIT 0 1000001")).contains("exceeds maximum");
        assertThat(server.search("*", "WITHSCORES EXPLAINSCORE"))
                .contains("does not support EXPLAINSCORE");
        assertThat(server.call("FT.CREATE x SCHEMA g GEOSHAPE"))
                .contains("does not support GEOSHAPE");
        assertThat(server.call("FT.CREATE x SCHEMA t TEXT PHONETIC dm:en"))
                .contains("does not support PHONETIC");
        assertThat(server.call("FT.CREATE x TEMPORARY 9 SCHEMA t TEXT"))
                .contains("does not support TEMPORARY");
        assertThat(server.call("FT.CREATE x SCHEMA t TEXT t TAG")).contains("Duplicate field");
        assertThat(server.call("FT._LIST")).isEqualTo("[idx]");
        server.call("FT.CONFIG SET MAXEXPANSIONS 1");
        assertThat(server.keys("*ts")).containsExactly("d2");
    }
}
