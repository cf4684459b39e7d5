/** The types of value, as commands see them and as they are stored. */
@NullMarked
package dev.olivine.storage.value;

import org.jspecify.annotations.NullMarked;
