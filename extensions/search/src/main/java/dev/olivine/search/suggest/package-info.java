/** Lists of words that belong to no index: suggestions for completion, and dictionaries. */
package dev.olivine.search.suggest;
