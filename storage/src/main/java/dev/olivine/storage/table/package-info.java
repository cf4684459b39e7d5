/** The hash tables and B+trees that hold entries, and the layout of an entry in bytes. */
@NullMarked
package dev.olivine.storage.table;

import org.jspecify.annotations.NullMarked;
