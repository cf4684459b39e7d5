/** Apache Ratis, set up to keep one group: its settings, its transport and its votes. */
package dev.olivine.cluster.raft;
