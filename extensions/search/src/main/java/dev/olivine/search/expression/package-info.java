/** The language of APPLY and FILTER: its values, parser and functions. */
package dev.olivine.search.expression;
