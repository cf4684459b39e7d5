/** The log's files as the home of values that have left memory. */
package dev.olivine.persistence.values;
