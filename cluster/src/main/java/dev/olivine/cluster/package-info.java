/**
 * One node of a cluster: its directory, its start and end, and the thread that follows the plan.
 */
package dev.olivine.cluster;
