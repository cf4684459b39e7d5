package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HybridTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                            red VSIM @v $q COMBINE RRF 2 CONSTANT 1 | 3, results, [[__key, d1, __score, 0.75], [__key, d2, __score, 0.666666666667], [__key, d3, __score, 0.5]]
                            red VSIM @v $q COMBINE RRF 4 CONSTANT 1 WINDOW 1 | 2, results, [[__key, d1, __score, 0.5], [__key, d3, __score, 0.5]]
                            red SCORER DOCSCORE YIELD_SCORE_AS t VSIM @v $q KNN 2 K 2 YIELD_SCORE_AS s COMBINE LINEAR 6 ALPHA 2 BETA 1 YIELD_SCORE_AS c LIMIT 0 1 | 3, results, [[t, 1, s, 0.5, c, 2.5, __key, d2]]
                            none VSIM @v $q RANGE 2 RADIUS 1.5 FILTER red LOAD 1 @n | 1, results, [[n, 2]]
                            none VSIM @v $q FILTER 1 red GROUPBY 0 REDUCE SUM 1 @n AS sum | 1, results, [[sum, 3]]
                            @g:{x} VSIM @v $q COMBINE LINEAR 4 ALPHA 1 BETA 1 LIMIT 0 1 | [[__key, d3, __score, 1]]
                    red VSIM @t $q | -Expected a VECTOR field
                            red VSIM @v $short | -Error parsing vector
                            red VSIM @v $q KNN 2 EF_RUNTIME 5 | -Missing required argument K
                            red VSIM @v $q COMBINE LINEAR 2 ALPHA 1 | -Missing value for BETA
                            red VSIM @v $q DIALECT 2 | -DIALECT is not supported
                            red VSIM @v $q WITHCURSOR | does not support WITHCURSOR
                    """)
    void replies(String request, String part) {
        try (SearchFixture server = new SearchFixture()) {
            server.call(
                    "FT.CREATE idx SCHEMA t TEXT g TAG n NUMERIC v VECTOR FLAT 6 TYPE FLOAT32 DIM 1"
                            + " DISTANCE_METRIC L2");
            for (int i = 1; i <= 3; i++) {
                server.call(
                        "HSET d" + i + " g x n",
                        i,
                        "t",
                        i < 3 ? "red" : "blue",
                        "v",
                        SearchFixture.vector(i));
            }
            assertThat(
                            server.call(
                                    "FT.HYBRID idx SEARCH " + request + " PARAMS 4 short x q",
                                    (Object) SearchFixture.vector(3)))
                    .contains(part);
        }
    }
}
