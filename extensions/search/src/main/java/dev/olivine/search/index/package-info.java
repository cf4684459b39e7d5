/** The indexes themselves, and how they follow their keys. Start at {@code SearchIndex}. */
package dev.olivine.search.index;
