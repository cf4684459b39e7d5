/** What one node is: its place in the list, its directory, and the plan that it goes by. */
package dev.olivine.cluster.node;
