/** Indexes of vectors that find the nearest to a query, by a scan or through an HNSW graph. */
package dev.olivine.search.vector;
