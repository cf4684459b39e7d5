/** The encodings of small collections, which lie inside their entries and are edited in place. */
package dev.olivine.storage.compact;
