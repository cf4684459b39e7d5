/** Saves, rewrites and switches of the log while a server runs, all on one thread. */
package dev.olivine.persistence.lifecycle;
