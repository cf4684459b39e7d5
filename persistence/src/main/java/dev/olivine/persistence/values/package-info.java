/** Reads values that have left memory back from the log's files. */
package dev.olivine.persistence.values;
