/** The types of value, as commands see them and as they are stored. */
package dev.olivine.storage.value;
