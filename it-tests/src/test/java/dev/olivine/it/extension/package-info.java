/** A value type that only the tests have, and the tests of the interface that it implements. */
package dev.olivine.it.extension;
