/** How the plan is first made and then changed: by a Raft group of its own, with no keys. */
package dev.olivine.cluster.registry;
