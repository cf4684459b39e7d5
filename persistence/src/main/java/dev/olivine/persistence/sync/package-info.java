/** Whole data sets that come in from a primary, or go out as a backup. */
@NullMarked
package dev.olivine.persistence.sync;

import org.jspecify.annotations.NullMarked;
