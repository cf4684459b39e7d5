/** Saves, rewrites and switches of the log while a server runs, all on one thread. */
@NullMarked
package dev.olivine.persistence.lifecycle;

import org.jspecify.annotations.NullMarked;
