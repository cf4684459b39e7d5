/** Runs a parsed query on a view of an index. Commands start at {@code QueryRun}. */
package dev.olivine.search.match;
