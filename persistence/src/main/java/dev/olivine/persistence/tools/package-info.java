/** Checks, repairs and restores a data directory with no server running. */
@NullMarked
package dev.olivine.persistence.tools;

import org.jspecify.annotations.NullMarked;
