/**
 * Olivine as a library. Start at {@link dev.olivine.Olivine}. The packages below this one, other
 * than {@code dev.olivine.junit}, are internal and change without notice.
 */
@NullMarked
package dev.olivine;

import org.jspecify.annotations.NullMarked;
