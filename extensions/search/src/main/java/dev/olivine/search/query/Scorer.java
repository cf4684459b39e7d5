package dev.olivine.search.query;

import dev.olivine.search.schema.SearchArguments;

/** The ways to score a document, with Redis's formulas. */
public enum Scorer {
    BM25STD,
    BM25STD_NORM,
    BM25STD_TANH,
    BM25,
    TFIDF,
    TFIDF_DOCNORM,
    DISMAX,
    DOCSCORE,
    HAMMING;

    static Scorer named(String name) {
        for (Scorer scorer : values()) {
            if (scorer.name().replace('_', '.').equalsIgnoreCase(name)) {
                return scorer;
            }
        }
        throw SearchArguments.refusal("No such scorer %s", name);
    }
}
