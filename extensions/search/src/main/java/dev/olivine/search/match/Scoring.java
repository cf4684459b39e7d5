package dev.olivine.search.match;

import dev.olivine.search.index.IndexView;
import dev.olivine.search.index.IndexedDocument;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.Scorer;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** The formulas of the {@link Scorer}s, for one document after another. */
final class Scoring {
    // Redis has these as floats, which shows in a score's last digits.
    private static final float K1 = 1.2f;
    private static final float STANDARD_B = 0.75f;
    private static final float LEGACY_B = 0.5f;

    private static final double TANH_STRETCH = 4;

    private final Scorer scorer;
    private final Bytes payload;
    private final IndexView view;
    private float length;

    Scoring(QueryOptions options, IndexView view) {
        this.scorer = options.scorer();
        this.payload = options.payload();
        this.view = view;
    }

    /** Scores the document that a query's root has just matched. */
    double of(DocumentMatcher root, IndexedDocument document) {
        length = document.length();
        return switch (scorer) {
            case BM25STD, BM25STD_NORM -> document.score() * root.score(this);
            case BM25STD_TANH -> Math.tanh(document.score() * root.score(this) / TANH_STRETCH);
            case BM25 -> document.score() * root.score(this) / spread(root);
            case TFIDF -> normalized(root, document, document.maxFrequency());
            case TFIDF_DOCNORM -> normalized(root, document, length);
            case DISMAX -> root.score(this);
            case DOCSCORE -> document.score();
            case HAMMING -> similarity(document.payload());
        };
    }

    /** Returns the weight of a term that so many documents have. */
    double inverseFrequency(double documents) {
        return isStandard()
                ? Math.log(1 + (view.size() - documents + 0.5) / (documents + 0.5))
                : Math.getExponent(1 + view.size() / Math.max(documents, 1));
    }

    double ofTerm(double frequency, double inverseFrequency) {
        double average = view.averageLength();
        if (isStandard()) {
            double relativeLength = average > 0 ? length / average : 1;
            return inverseFrequency
                    * frequency
                    * (K1 + 1)
                    / (frequency + K1 * (1 - STANDARD_B + STANDARD_B * relativeLength));
        } else if (scorer == Scorer.BM25) {
            return inverseFrequency
                    * frequency
                    / (frequency + K1 * (1 - LEGACY_B + LEGACY_B * average));
        }
        return scorer == Scorer.DISMAX ? frequency : frequency * inverseFrequency;
    }

    /** Returns the score of a clause that has no terms, such as a range. */
    double ofFilter() {
        return isStandard() ? 0 : ofTerm(1, 1);
    }

    double ofUnion(double first, double second) {
        return scorer == Scorer.DISMAX ? Math.max(first, second) : first + second;
    }

    private boolean isStandard() {
        return scorer == Scorer.BM25STD
                || scorer == Scorer.BM25STD_NORM
                || scorer == Scorer.BM25STD_TANH;
    }

    private double normalized(DocumentMatcher root, IndexedDocument document, float norm) {
        return norm == 0 ? 0 : document.score() * root.score(this) / norm / spread(root);
    }

    private static int spread(DocumentMatcher root) {
        return root instanceof AndMatcher all ? WordPositions.spread(all.positionsOfChildren()) : 1;
    }

    private double similarity(@Nullable Bytes other) {
        if (other == null || other.length() != payload.length() || other.length() == 0) {
            return 0;
        }
        long differences = 0;
        for (int i = 0; i < other.length(); i++) {
            differences += Integer.bitCount(other.at(i) ^ payload.at(i));
        }
        return 1.0 / (differences + 1);
    }
}
