/** A running server for JUnit tests. Start at {@link dev.olivine.junit.OlivineTest}. */
@NullMarked
package dev.olivine.junit;

import org.jspecify.annotations.NullMarked;
