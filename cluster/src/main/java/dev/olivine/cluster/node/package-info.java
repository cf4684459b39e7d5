/** What one node is: its address, its directory, and the plan that it goes by. */
package dev.olivine.cluster.node;
