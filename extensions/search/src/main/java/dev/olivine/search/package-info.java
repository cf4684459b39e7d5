/**
 * Indexes over hashes and JSON documents: the FT commands. Start at {@link
 * dev.olivine.search.SearchExtension}.
 */
package dev.olivine.search;
