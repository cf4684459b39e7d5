/**
 * What replication asks of the data directory: whole data sets in and out, and the stream's start
 * and end.
 */
package dev.olivine.persistence.sync;
