/** Finds out what a data directory holds, chooses what a start loads, and loads it. */
package dev.olivine.persistence.loading;
