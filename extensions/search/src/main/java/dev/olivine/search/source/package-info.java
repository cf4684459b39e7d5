/** Reads the keys that indexes cover, whether hashes or JSON documents. */
package dev.olivine.search.source;
