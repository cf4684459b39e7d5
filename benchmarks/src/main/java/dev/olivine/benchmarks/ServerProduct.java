package dev.olivine.benchmarks;

import java.util.Locale;

/** A server that is measured. */
enum ServerProduct {
    OLIVINE,
    VALKEY,
    REDIS,
    KVROCKS;

    String lowerCase() {
        return name().toLowerCase(Locale.ROOT);
    }

    String title() {
        return name().charAt(0) + lowerCase().substring(1);
    }
}
