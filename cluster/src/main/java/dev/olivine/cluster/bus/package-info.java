/** Authenticated connections between nodes, each of which carries one call at a time. */
package dev.olivine.cluster.bus;
