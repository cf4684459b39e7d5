/** FT.AGGREGATE: the steps that rows pass through, and the cursors that hold results. */
package dev.olivine.search.aggregate;
