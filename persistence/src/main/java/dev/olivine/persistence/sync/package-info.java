/** Whole data sets that come in from a primary, or go out as a backup. */
package dev.olivine.persistence.sync;
