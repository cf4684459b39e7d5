/**
 * The program behind {@code bin/benchmark}, which measures Olivine and its peers in turns. That
 * script compiles it with nothing but the JDK and the daemon's jar.
 */
package dev.olivine.benchmarks;
