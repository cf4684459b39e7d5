/**
 * The types of value, as commands see them and as they are stored. They report their edits to a
 * {@link dev.olivine.storage.value.CollectionStore}, and know nothing of shards or locks.
 */
package dev.olivine.storage.value;
