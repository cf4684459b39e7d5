/** JMH benchmarks of the store: {@code bin/benchmark jmh} generates their harness and runs them. */
package dev.olivine.benchmarks.micro;
