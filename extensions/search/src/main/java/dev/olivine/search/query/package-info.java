/** The query language: a query's text and options, parsed against an index's schema. */
package dev.olivine.search.query;
