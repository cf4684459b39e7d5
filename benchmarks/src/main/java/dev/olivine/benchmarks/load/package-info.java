/** The load generator, and the workloads that it sends. It knows a server only by its port. */
package dev.olivine.benchmarks.load;
