/**
 * What nodes tell each other of themselves. It steers clients and changes, and no guarantee rests
 * on it.
 */
package dev.olivine.cluster.gossip;
