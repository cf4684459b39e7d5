/** Finds out what a data directory holds, chooses what a start loads, and loads it. */
@NullMarked
package dev.olivine.persistence.loading;

import org.jspecify.annotations.NullMarked;
