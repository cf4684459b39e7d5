/**
 * The files of one copy of a group: its log's segments, its snapshot, and how a start repairs them.
 */
package dev.olivine.cluster.store;
