/**
 * The files of one copy of a group: its log's segments, its snapshot, and how a start mends them.
 */
package dev.olivine.cluster.store;
