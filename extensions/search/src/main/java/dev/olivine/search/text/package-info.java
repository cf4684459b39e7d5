/** Turns text into terms: splitting, case, stop words and stemming. */
package dev.olivine.search.text;
