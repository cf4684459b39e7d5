/** Runs a cluster of real processes, and kills, freezes and cuts off its nodes. */
package dev.olivine.it.nodes;
