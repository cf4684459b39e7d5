/** Apache Ratis, set up to keep one group: its settings, its transport and its snapshot files. */
package dev.olivine.cluster.raft;
