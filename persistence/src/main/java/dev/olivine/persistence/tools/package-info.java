/** Checks, repairs and restores a data directory with no server running. */
package dev.olivine.persistence.tools;
