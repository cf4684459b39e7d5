/** The hash tables and B+trees that hold entries, and the layout of an entry in bytes. */
package dev.olivine.storage.table;
