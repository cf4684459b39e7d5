/** Who the nodes are, which of them keep each group, and which slots a group has. No I/O. */
package dev.olivine.cluster.plan;
