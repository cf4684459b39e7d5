/**
 * The data of the groups that a node keeps: how a leader logs it, a follower applies it, and both
 * compact it.
 */
package dev.olivine.cluster.group;
