/** An HNSW graph over numbered nodes, which knows nothing of how vectors are stored or compared. */
package dev.olivine.search.vector.graph;
