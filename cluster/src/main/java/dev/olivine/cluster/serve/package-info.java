/** What clients see of a cluster: where their requests go, and the commands that differ in one. */
package dev.olivine.cluster.serve;
