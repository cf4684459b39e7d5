/** What indexes there are and what they hold, as commands give it and as snapshots store it. */
package dev.olivine.search.schema;
